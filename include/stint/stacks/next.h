/* The functions that interpose.h stands in front of. In a dynamic program they are the next in the loader's
 * order. In a static one ours have taken their names, but glibc and musl have others for the same code. */
#ifndef STINTI_STACKS_NEXT_H
#define STINTI_STACKS_NEXT_H

#include "../core/allocations.h"
#include "timers.h"

typedef int stinti_thread_creator(void *thread, const void *attributes, void *(*start)(void *),
                                  void *argument);
typedef int stinti_mask_setter(int how, const void *mask, void *previous);
typedef int stinti_action_setter(int signal, const void *action, void *previous);
typedef void *stinti_handler_setter(int signal, void *handler);

static stinti_thread_creator stinti_static_pthread_create __attribute__((weakref("__pthread_create")));
static stinti_action_setter stinti_static_sigaction __attribute__((weakref("__sigaction")));

/* A weak name takes nothing out of libc.a, so each is brought along by a function that uses it. */
#define STINTI_BRING(name)                                    \
    STINTI_LIBC void stinti_libc_##name(void) __asm__(#name); \
    __attribute__((used)) static void (*const stinti_brought_##name)(void) = stinti_libc_##name

#ifdef __GLIBC__
STINTI_LIBC void *stinti_libc_bsd_signal(int signal, void *handler) __asm__("bsd_signal");
#endif
#ifndef __GLIBC__
STINTI_BRING(posix_spawn);
STINTI_BRING(pthread_exit);
#define STINTI_INTERPOSES_C11_THREADS
#elif __GLIBC__ > 2 || __GLIBC_MINOR__ >= 34
STINTI_BRING(mq_notify);
#define STINTI_INTERPOSES_C11_THREADS
#elif __GLIBC_MINOR__ >= 28
STINTI_BRING(thrd_create);
#endif

/* clang links AddressSanitizer's weak functions first. Ours are strong then, and hand on to those. */
#ifdef __has_feature
#if __has_feature(address_sanitizer) && defined(__clang__)
#define STINTI_PRECEDES_SANITIZER
#endif
#endif

typedef enum {
    STINTI_NEXT_PTHREAD_CREATE,
    STINTI_NEXT_PTHREAD_SIGMASK,
    STINTI_NEXT_SIGPROCMASK,
    STINTI_NEXT_SIGACTION,
    STINTI_NEXT_SIGNAL,
    STINTI_NEXT_FUNCTIONS
} stinti_next_function;

static struct {
    uintptr_t addresses[STINTI_NEXT_FUNCTIONS];
    bool are_found;
} stinti_next_functions;

/* At start-up, because dlsym is not safe in a signal handler. */
STINTI_LOCAL void stinti_find_next_functions(void) {
    static const char *const names[] = {"pthread_create", "pthread_sigmask", "sigprocmask", "sigaction",
                                        "signal"};
    if (STINTI_LOAD(stinti_next_functions.are_found)) return;
    int saved = errno;
    stinti_set_heap_aside(1);
    for (size_t i = 0; stinti_linked_dlsym && i < STINTI_NEXT_FUNCTIONS; i++) {
        void *next = NULL;
#ifdef STINTI_PRECEDES_SANITIZER
        char name[40] = "__interceptor_";
        next = stinti_linked_dlsym(NULL, strncat(name, names[i], 20));
#endif
        if (!next) next = stinti_linked_dlsym((void *)-1 /* RTLD_NEXT */, names[i]);
        STINTI_POKE(stinti_next_functions.addresses[i], (uintptr_t)next);
    }
    stinti_set_heap_aside(-1);
    STINTI_STORE(stinti_next_functions.are_found, true);
    errno = saved;
}

/* 0 in a static program. */
STINTI_LOCAL uintptr_t stinti_next_address(stinti_next_function function) {
    stinti_find_next_functions();
    return STINTI_PEEK(stinti_next_functions.addresses[function]);
}

STINTI_LOCAL int stinti_next_pthread_create(void *thread, const void *attributes, void *(*start)(void *),
                                            void *argument) {
    stinti_thread_creator *next = (stinti_thread_creator *)stinti_next_address(STINTI_NEXT_PTHREAD_CREATE);
    if (!next) next = stinti_static_pthread_create;
    return next ? next(thread, attributes, start, argument) : ENOSYS;
}

STINTI_LOCAL int stinti_next_sigaction(int signal, const void *action, void *previous) {
    stinti_action_setter *next = (stinti_action_setter *)stinti_next_address(STINTI_NEXT_SIGACTION);
    return (next ? next : stinti_static_sigaction)(signal, action, previous);
}

STINTI_LOCAL void *stinti_signal_with_flags(int signal, void *handler, unsigned flags) {
    stinti_sigaction action = {(stinti_signal_handler)(uintptr_t)handler, {0}, flags, NULL}, previous;
    return (void *)(stinti_next_sigaction(signal, &action, &previous) ? UINTPTR_MAX
                                                                      : stinti_handler_of(&previous));
}

STINTI_LOCAL void *stinti_next_signal(int signal, void *handler) {
    stinti_handler_setter *next = (stinti_handler_setter *)stinti_next_address(STINTI_NEXT_SIGNAL);
#ifdef __GLIBC__
    if (!next) next = stinti_libc_bsd_signal;
#endif
    return next ? next(signal, handler) : stinti_signal_with_flags(signal, handler, STINTI_SA_RESTART);
}

/* What `signal` means to glibc in strict C. */
STINTI_LOCAL void *stinti_next_sysv_signal(int signal, void *handler) {
    const unsigned no_defer = 0x40000000;
    return stinti_signal_with_flags(signal, handler, STINTI_SA_RESETHAND | no_defer);
}

/* pthread_sigmask gives its error, and sigprocmask puts it in errno. */
STINTI_LOCAL int stinti_next_set_mask(stinti_next_function function, int how, const void *mask,
                                      void *previous) {
    stinti_mask_setter *next = (stinti_mask_setter *)stinti_next_address(function);
    if (next) return next(how, mask, previous);
    const uint64_t of_libc = STINTI_NEVER_HELD >> 31 << 31;
    uint64_t signals = mask ? *(const uint64_t *)mask & ~of_libc : 0;
    int error = stinti_error_of(
        STINTI_SYSCALL(SYS_rt_sigprocmask, how, mask ? &signals : NULL, previous, sizeof signals));
    if (!error || function == STINTI_NEXT_PTHREAD_SIGMASK) return error;
    errno = error;
    return -1;
}

/* Neither SIG_DFL nor SIG_IGN. */
STINTI_INLINE bool stinti_is_handler(uintptr_t handler) { return handler > 1; }

#endif
