/* Parts of a path, and the order of names. */
#ifndef STINT_COMMON_PATHS_H
#define STINT_COMMON_PATHS_H

#include <ctype.h>
#include <string.h>

/* Only glibc has a basename that leaves its argument alone. */
static inline const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash && slash[1] ? slash + 1 : path;
}

/* Puts rank 9 before rank 10. strverscmp would, but only glibc and musl have it. */
static inline int compare_names(const char *a, const char *b) {
    size_t same = 0;
    while (a[same] && a[same] == b[same]) same++;
    while (same && isdigit((unsigned char)a[same - 1])) same--;
    size_t a_digits = strspn(a + same, "0123456789"), b_digits = strspn(b + same, "0123456789");
    if (a_digits && b_digits && a_digits != b_digits) return a_digits < b_digits ? -1 : 1;
    return strcmp(a, b);
}

#endif
