/* Allocates while threads throw (as C++), load plugins, fork and pass blocks on. Its arguments are two
 * plugins. */
#include "expect.h"

#include <dlfcn.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __cplusplus
#include <stdexcept>
#endif

/* NOLINTBEGIN(clang-analyzer-unix.Malloc): the point of the test */
STINT_BUNDLE(timer, wall_clock);

enum { ROUNDS = 128, REQUESTS = 800 };

static char **plugins;
static void *mailbox;

static void *fail_often(void *unused) {
    for (int i = 0; i < 16 * ROUNDS; i++) {
#ifdef __cplusplus
        try {
            throw std::runtime_error("longer than a string keeps within itself");
        } catch (const std::exception &) {
        }
#endif
    }
    return unused;
}

/* The second is loaded where the first was. */
static void *load_plugins(void *unused) {
    for (int i = 0; i < ROUNDS; i++) {
        void *plugin = dlopen(plugins[i % 2], RTLD_NOW);
        if (!plugin) abort();
        ((void (*)(void))(uintptr_t)dlsym(plugin, i % 2 ? "second_plugin" : "first_plugin"))();
        EXPECT(!dlclose(plugin));
    }
    return unused;
}

static void *fork_often(void *unused) {
    for (int i = 0; i < ROUNDS / 4; i++) {
        int status;
        pid_t child = fork();
        if (!child) _exit(!opaque(malloc(1 << 20)));
        EXPECT(waitpid(child, &status, 0) == child && !status);
    }
    return unused;
}

/* Two threads run this, and each grows and frees what the other has parsed. */
static void *serve(void *unused) {
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < REQUESTS / 4; i++) {
            STINT_SCOPE(timer, "parse");
            free(opaque(realloc(__atomic_exchange_n(&mailbox, malloc(1000), __ATOMIC_ACQ_REL), 2000)));
        }
        STINT_SCOPE(timer, "audit");
        opaque(malloc(1 << 20));
    }
    return unused;
}

int main(int argc, char **argv) {
    void *(*const jobs[])(void *) = {fail_often, load_plugins, fork_often, serve, serve};
    pthread_t threads[STINTI_COUNT_OF(jobs)];
    EXPECT_EQUAL(argc, 3);
    plugins = argv + 1;
    for (size_t i = 0; i < STINTI_COUNT_OF(jobs); i++)
        EXPECT(!pthread_create(&threads[i], NULL, jobs[i], NULL));
    STINT_SCOPE(timer, "wait");
    for (size_t i = 0; i < STINTI_COUNT_OF(jobs); i++) pthread_join(threads[i], NULL);
    free(mailbox);
}
/* NOLINTEND(clang-analyzer-unix.Malloc) */
