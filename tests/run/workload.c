/* Programs with a known use of memory: `workload NAME [MIB [MILLISECONDS [PEERS]]]`. One that is given
 * a time also waits until stint has read it, so that no test races a poll. */
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/inotify.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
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

/* The first reading may have begun earlier. The second begins after what we have done, and ends after stint
 * has acted on the first. */
static void await_readings(const char *path) {
    char events[4096];
    struct pollfd watch = {inotify_init1(IN_CLOEXEC), POLLIN, 0};
    if (inotify_add_watch(watch.fd, path, IN_CLOSE_NOWRITE) < 0) _exit(3);
    for (int seen = 0; seen < 2; seen++)
        if (poll(&watch, 1, 20000) != 1 || read(watch.fd, events, sizeof events) <= 0) _exit(3);
    close(watch.fd);
}

static void linger_over(const char *path) {
    if (!milliseconds) return;
    await_readings(path);
    usleep(milliseconds * 1000);
    await_readings(path);
}

static void linger(void) { linger_over("/proc/self/status"); }

static void wait_for_children(void) {
    while (wait(NULL) > 0) continue;
}

static void meet_peers(const char *place) {
    char name[32];
    snprintf(name, sizeof name, "%s.%d", place, getpid());
    close(creat(name, 0600));
    snprintf(name, sizeof name, "%s.*", place);
    for (size_t ready = 0; ready < peers; usleep(5000)) {
        glob_t found;
        ready = glob(name, 0, NULL, &found) ? 0 : found.gl_pathc;
        globfree(&found);
    }
}

static void linger_with_peers(void) {
    if (peers) meet_peers("ready");
    linger();
    if (peers) meet_peers("done");
}

static void hold(void) {
    touch();
    linger_with_peers();
}

/* It waits for no poll. */
static void stay(void) {
    touch();
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    usleep(milliseconds * 1000);
}

static void spike(void) {
    linger();
    munmap(touch(), size);
    _exit(0);
}

/* stint, whose pid is in $WATCHER, is stopped while the child lives. */
static void delegate(void) {
    const char *given = getenv("WATCHER");
    pid_t watcher = given ? (pid_t)strtol(given, NULL, 10) : getppid();
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL); /* a traced process would wait for it with each signal */
    linger();
    milliseconds = 0;
    kill(watcher, SIGSTOP);
    if (!fork()) spike();
    wait_for_children();
    kill(watcher, SIGCONT);
}

static void discard_children(void) {
    signal(SIGCHLD, SIG_IGN);
    for (int i = 0; i < 2; i++) {
        if (fork()) continue;
        while (clock() < CLOCKS_PER_SEC / 10) continue;
        linger();
        _exit(0);
    }
    wait_for_children();
}

/* The child's end sends a signal that is ignored. Fails if that is felt, or if this process is traced. */
static void go_unnoticed(void) {
    char status[1 << 16] = "";
    if (!fork()) {
        linger();
        usleep(100000);
        _exit(0);
    }
    linger();
#ifdef WITH_EPOLL
    struct epoll_event event;
    if (epoll_wait(epoll_create1(0), &event, 1, 400) < 0) exit(4);
#endif
    wait_for_children();
    if (read(open("/proc/self/status", O_RDONLY), status, sizeof status - 1) < 0) exit(1);
    if (!strstr(status, "TracerPid:\t0\n")) exit(5);
}

static void stop_self(void) {
    linger();
    close(creat("stopping", 0600));
    raise(SIGSTOP);
    puts("resumed");
}

static void share(void) {
    touch();
    for (int i = 0; i < 4; i++) {
        if (fork()) continue;
        linger_with_peers();
        _exit(0);
    }
    wait_for_children();
}

/* NOLINTBEGIN(clang-analyzer-*): a child that stays in vfork is the point. */
static void borrow(void) {
    touch();
    if (!vfork()) {
        linger_over("/proc/self/stat");
        _exit(0);
    }
    linger();
    wait_for_children();
}
/* NOLINTEND(clang-analyzer-*) */

static void spawn_small(void) {
    pid_t child;
    touch();
    posix_spawn(&child, program, NULL, NULL, (char *[]){"small", "hold", "0", "1", NULL}, environ);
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
                     {"stay", stay},
                     {"spike", spike},
                     {"discard_children", discard_children},
                     {"go_unnoticed", go_unnoticed},
                     {"stop_self", stop_self},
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
