/* Programs with a known use of memory: `workload NAME [MIB [MILLISECONDS [PEERS]]]`. */
#include <fcntl.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static size_t size, peers;
static unsigned milliseconds;
static char *program;

static char *touch(void) {
    char *memory = mmap(NULL, size + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) exit(1);
    for (size_t at = 0; at < size; at += 4096) ((volatile char *)memory)[at] = 1;
    return memory;
}

static void linger(void) { usleep(milliseconds * 1000); }

static void wait_for_children(void) {
    while (wait(NULL) > 0) continue;
}

static void meet_peers(void) {
    char name[32];
    snprintf(name, sizeof name, "ready.%d", getpid());
    close(creat(name, 0600));
    for (size_t ready = 0; ready < peers; usleep(5000)) {
        glob_t found;
        ready = glob("ready.*", 0, NULL, &found) ? 0 : found.gl_pathc;
        globfree(&found);
    }
}

static void hold(void) {
    touch();
    if (peers) meet_peers();
    linger();
}

static void spike(void) {
    linger();
    munmap(touch(), size);
    _exit(0);
}

static void delegate(void) {
    linger();
    milliseconds = 0;
    if (!fork()) spike();
    wait_for_children();
}

static void share(void) {
    touch();
    for (int i = 0; i < 4; i++) {
        if (fork()) continue;
        linger();
        _exit(0);
    }
    wait_for_children();
}

/* NOLINTBEGIN(clang-analyzer-*): a child that stays in vfork is the point. */
static void borrow(void) {
    touch();
    if (!vfork()) {
        linger();
        _exit(0);
    }
    wait_for_children();
}
/* NOLINTEND(clang-analyzer-*) */

static void spawn_small(void) {
    pid_t child;
    touch();
    posix_spawn(&child, program, NULL, NULL, (char *[]){"small", "hold", "0", "300", NULL}, environ);
    wait_for_children();
}

static void *hold_later(void *unused) {
    linger();
    hold();
    return unused;
}

static void lose_first_thread(void) {
    pthread_t thread;
    pthread_create(&thread, NULL, hold_later, NULL);
    pthread_exit(NULL);
}

static void hide(void) {
    prctl(PR_SET_DUMPABLE, 0);
    hold();
}

static volatile sig_atomic_t caught;
static void count(int signal) { caught += signal > 0; }

static void signal_self(void) {
    signal(SIGUSR1, count);
    linger();
    for (int i = 0; i < 1000; i++) raise(SIGUSR1);
    printf("caught %d\n", caught);
}

static void count_interrupts(void) {
    signal(SIGINT, count);
    puts("listening");
    fflush(stdout);
    while (!caught) usleep(1000);
    linger();
    printf("caught %d\n", caught);
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        void (*run)(void);
    } workloads[] = {{"hold", hold},
                     {"spike", spike},
                     {"delegate", delegate},
                     {"share", share},
                     {"borrow", borrow},
                     {"spawn_small", spawn_small},
                     {"lose_first_thread", lose_first_thread},
                     {"hide", hide},
                     {"signal_self", signal_self},
                     {"count_interrupts", count_interrupts}};
    program = argv[0];
    size = argc > 2 ? strtoul(argv[2], NULL, 10) << 20 : 0;
    milliseconds = argc > 3 ? (unsigned)strtoul(argv[3], NULL, 10) : 0;
    peers = argc > 4 ? strtoul(argv[4], NULL, 10) : 0;
    for (size_t i = 0; argc > 1 && i < sizeof workloads / sizeof *workloads; i++) {
        if (strcmp(argv[1], workloads[i].name) != 0) continue;
        workloads[i].run();
        return 0;
    }
    return 2;
}
