// A library with habits that a profiler can trip over. With OWN_NEW, its blocks are not malloc's.
#include <cstdlib>
#include <cstring>
#include <new>
#include <spawn.h>
#include <string>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>
#include <vector>

#ifdef OWN_NEW
enum { MARGIN = 48 };
void *operator new(size_t size) {
    char *start = static_cast<char *>(malloc(size + MARGIN));
    if (!start) throw std::bad_alloc();
    return start + MARGIN;
}
void operator delete(void *block) noexcept { free(block ? static_cast<char *>(block) - MARGIN : nullptr); }
void operator delete(void *block, size_t) noexcept { operator delete(block); }
#endif

static std::vector<std::string> words;
static void *volatile last;

extern "C" void fill_until_exit() { words.assign(4096, std::string(1000, 'w')); }

extern "C" void lose() {
    last = new char[1 << 20];
    last = strdup(std::string((1 << 20) - 1, 's').c_str());
    last = nullptr;
}

extern "C" void refuse_too_much() {
    volatile size_t size = size_t(1) << 60;
    std::set_new_handler([] { throw std::bad_alloc(); });
    if ((last = new (std::nothrow) char[size])) abort();
    try {
        last = new char[size];
    } catch (const std::bad_alloc &) {
        return;
    }
    abort();
}

// The C++ library allocates the characters, and this one frees them.
extern "C" void trade_with_library() {
    for (size_t size = 100; size < 200; size++) words.emplace_back().reserve(size);
    operator delete(last = operator new[](100));
    words.clear();
}

#ifdef SPAWNS
// While the loader's lock is held, another thread makes the first call of functions that stint defines.
static const bool has_spawned = (std::thread([] {
                                     char name[] = "true", *const command[] = {name, nullptr};
                                     pid_t child;
                                     sigset_t mask;
                                     sigprocmask(SIG_BLOCK, nullptr, &mask);
                                     free(last = aligned_alloc(64, 64));
                                     execv("/nowhere", command);
                                     if (posix_spawnp(&child, name, nullptr, nullptr, command, environ))
                                         abort();
                                     waitpid(child, nullptr, 0);
                                 }).join(),
                                 true);
#endif
