/* A program to record. Each argument is one step. */
#ifdef WITH_HEADERS
#include <stint/heap.h>
#include <stint/stacks.h>
#endif
#ifdef WITH_REGIONS
#include <stint/stint.h>
#else
#define stint_begin(label) (void)0
#define stint_end(label) (void)0
#endif

#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { BURN_MILLISECONDS = 60, BLOCKS = 64, BLOCK_SIZE = 1 << 16 };

static volatile unsigned sink;
static void *volatile kept;

static long milliseconds_by(clockid_t clock) {
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

__attribute__((always_inline)) static inline void spin(void) {
    for (unsigned i = 0; i < 200000; i++) sink += i; /* the hot line */
}

/* On a busy machine, reading the CPU clock often would end each turn before the tick at which timers fire. */
__attribute__((noinline)) static void *burn(void *unused) {
    long end = milliseconds_by(CLOCK_THREAD_CPUTIME_ID) + BURN_MILLISECONDS;
    for (long left; (left = end - milliseconds_by(CLOCK_THREAD_CPUTIME_ID)) > 0;)
        for (long pause = milliseconds_by(CLOCK_MONOTONIC) + left; milliseconds_by(CLOCK_MONOTONIC) < pause;)
            spin();
    return unused;
}

__attribute__((noinline)) static void leak(void) {
    for (int i = 0; i < BLOCKS; i++) kept = malloc(BLOCK_SIZE); /* the leaking line */
}

static void die_by_default(int number) {
    signal(number, SIG_DFL);
    raise(number);
}

static void show_signals(void) {
    for (int number = 1; number < SIGURG; number++) {
        struct sigaction action;
        sigaction(number, NULL, &action);
        printf("%d %d %d\n", number, action.sa_handler == SIG_DFL,
               action.sa_flags & (SA_SIGINFO | SA_ONSTACK));
    }
    printf("%d\n", signal(SIGTERM, SIG_IGN) == SIG_DFL);
}

/* The child gets the remaining steps. */
static void start_child(const char *how, char **words) {
    pid_t child = 0;
    if (!strcmp(how, "spawn")) posix_spawn(&child, words[0], NULL, NULL, words, environ);
    if (!strcmp(how, "spawn-bare")) posix_spawnp(&child, words[0], NULL, NULL, words, (char *[]){NULL});
    if (!strcmp(how, "vfork") && !(child = vfork())) { /* NOLINT(*vfork) */
        execve(words[0], words, (char *[]){NULL});
        _exit(127);
    }
    waitpid(child, NULL, 0);
}

/* As a library starts its workers. */
static void burn_in_blocked_thread(void) {
    sigset_t all, before;
    pthread_t thread;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&thread, NULL, burn, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!error) pthread_join(thread, NULL);
}

static void take_step(const char *step) {
    pthread_t thread;
    if (!strcmp(step, "burn")) burn(NULL);
    if (!strcmp(step, "leak")) leak();
    if (!strcmp(step, "thread") && !pthread_create(&thread, NULL, burn, NULL)) pthread_join(thread, NULL);
    if (!strcmp(step, "worker")) burn_in_blocked_thread();
    if (!strcmp(step, "fork") && fork()) exit(wait(NULL) < 0);
    if (!strcmp(step, "daemon") && daemon(1, 1)) abort();
    if (!strcmp(step, "signals")) show_signals();
    if (!strcmp(step, "say") && (puts("here") < 0 || fflush(stdout))) abort();
    if (!strcmp(step, "wait")) getchar();
    if (!strcmp(step, "failed-exec")) execl("/proc/self/cmdline", "none", (char *)NULL);
    if (!strcmp(step, "_exit")) _exit(3);
    if (!strcmp(step, "quick_exit")) quick_exit(4);
    if (!strcmp(step, "abort")) abort();
    if (!strcmp(step, "crash")) *(volatile int *)kept = 1;
    if (!strcmp(step, "handle")) signal(SIGTERM, die_by_default);
    if (!strcmp(step, "term")) raise(SIGTERM);
    if (!strcmp(step, "kill")) raise(SIGKILL);
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (!strcmp(argv[i], "exec")) return execvp(argv[i + 1], argv + i + 1);
        if (!strncmp(argv[i], "spawn", strlen("spawn")) || !strcmp(argv[i], "vfork")) {
            start_child(argv[i], argv + i + 1);
            break;
        }
        stint_begin("step");
        take_step(argv[i]);
        stint_end("step");
    }
    return 0;
}
