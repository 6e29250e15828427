/* Amounts as people type them, for the library's options and the command's. Each parser gives false, and
 * stores nothing, when the text is not one. strtod and strcasecmp would not do: they follow the locale. */
#ifndef STINTI_BASE_AMOUNT_H
#define STINTI_BASE_AMOUNT_H

#include "quantity.h"

#include <string.h>

enum { STINTI_SUFFIX_SIZE = 12 };

STINTI_LOCAL char stinti_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter);
}

/* Reads a decimal number that is not negative, and copies the word after it in lower case, between spaces. */
STINTI_NEVER_INLINE bool stinti_split_amount(const char *at, size_t length, double *number,
                                             char suffix[STINTI_SUFFIX_SIZE]) {
    const char *end = at + length;
    double value = 0, divisor = 1;
    int digits = 0, power = 0, size = 0;
    while (at < end && (unsigned char)*at <= ' ') at++;
    while (at < end && (unsigned char)end[-1] <= ' ') end--;
    if (at < end && *at == '+') at++;
    for (bool is_fraction = false; at < end; at++) {
        if (*at >= '0' && *at <= '9') {
            value = value * 10 + (*at - '0');
            divisor *= is_fraction ? 10 : 1;
            digits++;
        } else if (*at == '.' && !is_fraction) {
            is_fraction = true;
        } else {
            break;
        }
    }
    if (end - at > 1 && (*at | 0x20) == 'e') {
        double *scaled = at[1] == '-' ? &divisor : &value;
        at += end - at > 2 && (at[1] == '-' || at[1] == '+') ? 2 : 1;
        if (*at < '0' || *at > '9') return false;
        for (; at < end && *at >= '0' && *at <= '9' && power < 400; at++) power = power * 10 + (*at - '0');
        while (power--) *scaled *= 10;
    }
    while (at < end && (unsigned char)*at <= ' ') at++;
    if (end - at > STINTI_SUFFIX_SIZE - 3) return false;
    for (suffix[size++] = ' '; at < end; at++) {
        if ((unsigned char)*at <= ' ') return false;
        suffix[size++] = stinti_lower(*at);
    }
    memcpy(suffix + size, " ", 2);
    *number = value / divisor;
    return digits && *number < 9e18;
}

/* "5ms", "1.5 s", "1MiB", "8G", "2 GB", "10k", "1e6", in any letter case. K, M and G are powers of 1024 in a
 * size, as KiB, MiB and GiB are; kB, MB and GB are powers of 1000. A time other than 0 needs its unit. */
STINTI_NEVER_INLINE bool stinti_parse_amount(const char *text, size_t length, stint_unit unit,
                                             int64_t *amount) {
    /* The names of each factor lie between bars. Two spaces stand for no name. */
    static const char names[][120] = {
        " ns | us \xc2\xb5s \xce\xbcs usec | ms msec | s sec secs second seconds | m min mins minute minutes "
        "| h hour hours ",
        "  b byte bytes | k ki kib | m mi mib | g gi gib | t ti tib "
        "| kb | mb | gb | tb ",
        "  | k | m | g "};
    static const double factors[][9] = {{1, 1e3, 1e6, 1e9, 60e9, 3600e9},
                                        {1, 1024, 1048576, 1073741824, 1099511627776, 1e3, 1e6, 1e9, 1e12},
                                        {1, 1e3, 1e6, 1e9}};
    char suffix[STINTI_SUFFIX_SIZE];
    double number;
    if (unit > STINT_EVENTS || !stinti_split_amount(text, length, &number, suffix)) return false;
    const char *name = number == 0 && suffix[1] == ' ' ? names[unit] : strstr(names[unit], suffix);
    if (!name || suffix[1] == '|') return false;
    const double *factor = factors[unit];
    for (const char *at = names[unit]; at < name; at++) factor += *at == '|';
    if (number * *factor >= 9e18) return false;
    *amount = stinti_round(number * *factor);
    return true;
}

/* "5", "5%", "2.5 %": never negative. */
STINTI_NEVER_INLINE bool stinti_parse_percent(const char *text, size_t length, double *percent) {
    char suffix[STINTI_SUFFIX_SIZE];
    double number;
    if (!stinti_split_amount(text, length, &number, suffix) || !strstr("  % ", suffix)) return false;
    *percent = number;
    return true;
}

#endif
