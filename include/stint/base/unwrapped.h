/* Included before and after stint's own code, which it keeps clear of the wrappers that _FORTIFY_SOURCE puts
 * around libc. Clang instruments those under -finstrument-functions, and stint would then call itself. */
#if defined(__clang__) && defined(_FORTIFY_SOURCE) && !defined(STINTI_IS_UNWRAPPED)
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
#elif defined(STINTI_IS_UNWRAPPED)
#undef STINTI_IS_UNWRAPPED
#pragma pop_macro("memcpy")
#pragma pop_macro("memmove")
#pragma pop_macro("memset")
#pragma pop_macro("strncpy")
#endif
