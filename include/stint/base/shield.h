/* Included before and after stint's own code, to keep the program's names and settings out of it. */
#ifndef __GNUC__
#elif !defined(STINTI_IS_SHIELDED)
#define STINTI_IS_SHIELDED

/* The program may already have a global called `size` or `rank`. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"

/* Under -finstrument-functions clang instruments libc's fortified wrappers, and stint would call itself. */
#if defined(__clang__) && defined(_FORTIFY_SOURCE)
#include <string.h>

#define STINTI_IS_UNWRAPPED
#pragma push_macro("memcpy")
#pragma push_macro("memmove")
#pragma push_macro("memset")
#pragma push_macro("strncpy")
#undef memcpy
#undef memmove
#undef memset
#undef strncpy
#define memcpy(...) __builtin_memcpy(__VA_ARGS__)
#define memmove(...) __builtin_memmove(__VA_ARGS__)
#define memset(...) __builtin_memset(__VA_ARGS__)
#define strncpy(...) __builtin_strncpy(__VA_ARGS__)
#endif

#else
#undef STINTI_IS_SHIELDED
#pragma GCC diagnostic pop

#ifdef STINTI_IS_UNWRAPPED
#undef STINTI_IS_UNWRAPPED
#pragma pop_macro("memcpy")
#pragma pop_macro("memmove")
#pragma pop_macro("memset")
#pragma pop_macro("strncpy")
#endif
#endif
