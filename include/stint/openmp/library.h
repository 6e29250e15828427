/* Finds the GOMP_ functions that a call would have reached without us: libgomp's, or libomp's. */
#ifndef STINTI_OPENMP_LIBRARY_H
#define STINTI_OPENMP_LIBRARY_H

#include "ompt.h"

#include <dlfcn.h>

/* clang-format off */
#define STINTI_GOMP_FUNCTIONS(X)                                                                             \
    X(GOMP_parallel) X(GOMP_parallel_reductions) X(GOMP_parallel_sections)                                   \
    X(GOMP_parallel_loop_static) X(GOMP_parallel_loop_dynamic) X(GOMP_parallel_loop_guided)                  \
    X(GOMP_parallel_loop_nonmonotonic_dynamic) X(GOMP_parallel_loop_nonmonotonic_guided)                     \
    X(GOMP_parallel_loop_runtime) X(GOMP_parallel_loop_nonmonotonic_runtime)                                 \
    X(GOMP_parallel_loop_maybe_nonmonotonic_runtime)                                                         \
    X(GOMP_barrier) X(GOMP_loop_end) X(GOMP_loop_end_cancel) X(GOMP_sections_end) X(GOMP_sections_end_cancel)\
    X(GOMP_task) X(GOMP_taskloop) X(GOMP_taskloop_ull)                                                       \
    X(omp_get_thread_num) X(omp_get_num_threads) X(omp_get_max_threads)
/* clang-format on */

#define STINTI_GOMP_FIELD(name) stinti_omp_function *next_##name;

typedef struct stinti_gomp {
    STINTI_GOMP_FUNCTIONS(STINTI_GOMP_FIELD)
    bool is_measured_here; /* and neither through OMPT nor by another copy of this header */
    bool has_ompt;
} stinti_gomp;

/* The one that every module sees. Without it, each plugin may have brought its own. */
static const stinti_gomp *stinti_global_gomp;
static __thread const stinti_gomp *stinti_teams_gomp; /* of the calling thread's latest team */

/* Weak, so that a static program does not get the dynamic linker. */
static void *stinti_linked_dlopen(const char *path, int flags) __attribute__((weakref("dlopen"), unused));

/* NULL if that scope has no runtime. */
STINTI_LOCAL const stinti_gomp *stinti_load_gomp(void *scope) {
    static stinti_gomp spare; /* the program must run even without memory */
    uintptr_t first = stinti_linked_dlsym ? (uintptr_t)stinti_linked_dlsym(scope, "GOMP_parallel") : 0;
    if (!first || stinti_base_of(first) == stinti_base_of((uintptr_t)&spare)) return NULL;
    stinti_gomp *library = STINTI_NEW(&stinti_binaries.arena, stinti_gomp, 1);
    if (!library) library = &spare;
#define STINTI_GOMP_LOOKUP(name) \
    library->next_##name = (stinti_omp_function *)(uintptr_t)stinti_linked_dlsym(scope, #name);
    STINTI_GOMP_FUNCTIONS(STINTI_GOMP_LOOKUP)
#undef STINTI_GOMP_LOOKUP
    bool is_claimed = stinti_claim_openmp();
    library->next_omp_get_max_threads(); /* starts libomp, and with it OMPT */
    library->has_ompt = is_claimed && stinti_base_of((uintptr_t)library->next_omp_get_max_threads) ==
                                          STINTI_LOAD(stinti_omp_shared->ompt_base);
    library->is_measured_here = is_claimed && !library->has_ompt;
    return library;
}

/* Past our own dlclose, since nothing is unloaded. */
STINTI_LOCAL void stinti_drop_reference(void *module) {
    uintptr_t next = (uintptr_t)stinti_linked_dlsym((void *)-1 /* RTLD_NEXT */, "dlclose");
    if (next) ((int (*)(void *))next)(module);
}

STINTI_LOCAL const stinti_gomp *stinti_load_gomp_of(const char *path, int flags) {
    void *module = stinti_linked_dlopen && path ? stinti_linked_dlopen(path, RTLD_LAZY | flags) : NULL;
    const stinti_gomp *library = module ? stinti_load_gomp(module) : NULL;
    if (module && flags & RTLD_NOLOAD) stinti_drop_reference(module);
    return library;
}

STINTI_NEVER_INLINE const stinti_gomp *stinti_find_gomp(uintptr_t caller) {
    stinti_omp_site *site = stinti_omp_site_at(caller);
    const stinti_gomp *library = site ? STINTI_LOAD(site->library) : NULL;
    if (library) return library;
    int saved = errno;
    stinti_address_info info;
    if ((library = stinti_load_gomp((void *)-1 /* RTLD_NEXT */))) STINTI_STORE(stinti_global_gomp, library);
    if (!library && stinti_libc_dladdr((const void *)caller, &info))
        library = stinti_load_gomp_of(info.path, RTLD_NOLOAD);
    /* A linker may have dropped libgomp, since we define all that the program wanted of it. */
    if (!library && !&stinti_static_libgomp) library = stinti_load_gomp_of("libgomp.so.1", 0);
    if (!library) {
        stinti_runtime()->warn("<stint/openmp.h> finds no OpenMP runtime; link with -fopenmp", NULL, "");
        abort();
    }
    if (site) STINTI_STORE(site->library, library);
    errno = saved;
    return library;
}

/* For the code at this address. */
STINTI_INLINE const stinti_gomp *stinti_gomp_for(uintptr_t caller) {
    const stinti_gomp *library = STINTI_LOAD(stinti_global_gomp);
    return STINTI_LIKELY(library) ? library : stinti_find_gomp(caller);
}

/* For a call inside a team, where the return address may be ours, after a tail call. */
STINTI_INLINE const stinti_gomp *stinti_gomp_in_team(uintptr_t caller) {
    return stinti_teams_gomp ? stinti_teams_gomp : stinti_gomp_for(caller);
}

#endif
