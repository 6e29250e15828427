/* Amounts as people type them. Each parser gives false, and prints nothing, when the text is not one. */
#ifndef STINT_COMMON_AMOUNT_H
#define STINT_COMMON_AMOUNT_H

#include <stint/base/quantity.h>

/* "5ms", "1.5 s", "1MiB", "8G", "2 GB", "10k", in any letter case. K, M and G are powers of 1024 in a size,
 * as KiB, MiB and GiB are; kB, MB and GB are powers of 1000. A time other than 0 needs its unit. */
bool parse_amount(const char *text, stint_unit unit, int64_t *amount);

/* What parse_amount accepts, for a message: "a time such as 5ms or 1.5s". */
const char *describe_amount(stint_unit unit);

/* "5", "5%", "2.5 %": never negative. */
bool parse_percent(const char *text, double *percent);

/* A whole number from 1 up. */
bool parse_count(const char *text, uint32_t *count);

enum { VALUE_ROOM = 64 };

/* People type `--min-delta 5 ms` without quotes. Gives getopt's value, and takes the next word into it if
 * that is its unit. */
const char *value_with_unit(int argc, char **argv, char joined[VALUE_ROOM]);

#endif
