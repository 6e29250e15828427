/* Amounts as people type them. Each parser gives false, and prints nothing, when the text is not one. */
#ifndef STINT_COMMON_AMOUNT_H
#define STINT_COMMON_AMOUNT_H

#include <stint/base/quantity.h>

/* This and parse_percent take the spellings of <stint/base/amount.h>. */
bool parse_amount(const char *text, stint_unit unit, int64_t *amount);

/* What parse_amount accepts, for a message: "a time such as 5ms or 1.5s". */
const char *describe_amount(stint_unit unit);

bool parse_percent(const char *text, double *percent);

/* Finite, and not negative. */
bool parse_real(const char *text, double *number);

/* A whole number from 1 up. */
bool parse_count(const char *text, uint32_t *count);

enum { VALUE_ROOM = 64 };

/* People type `--min-delta 5 ms` without quotes. Gives getopt's value, and takes the next word into it if
 * that is its unit. */
const char *value_with_unit(int argc, char **argv, char joined[VALUE_ROOM]);

#endif
