// Regions in C++ constructors and destructors, and in a thread that unwinds as it exits.
#include <stint/stint.h>

#include <pthread.h>

STINT_BUNDLE(timer, wall_clock);

struct measured {
    const char *last_label;
    measured(const char *first, const char *last) noexcept : last_label(last) { STINT_SCOPE(timer, first); }
    ~measured() { STINT_SCOPE(timer, last_label); }
};

static measured global("construct", "destroy");

static void *work(void *unused) {
    thread_local measured local("construct local", "destroy local");
    STINT_SCOPE(timer, "unwound");
    pthread_exit(unused);
}

int main() {
    pthread_t thread;
    return pthread_create(&thread, nullptr, work, nullptr) || pthread_join(thread, nullptr);
}
