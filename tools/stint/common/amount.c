/* Amounts as people type them. */
#include "amount.h"

#include <stint/base/amount.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

bool parse_amount(const char *text, stint_unit unit, int64_t *amount) {
    return stinti_parse_amount(text, strlen(text), unit, amount);
}

const char *describe_amount(stint_unit unit) {
    if (unit == STINT_BYTES) return "a size such as 512KiB or 1.5GiB";
    return unit == STINT_EVENTS ? "a number such as 100 or 10k" : "a time such as 5ms or 1.5s";
}

bool parse_percent(const char *text, double *percent) {
    return stinti_parse_percent(text, strlen(text), percent);
}

bool parse_real(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    return end > text && !*end && isfinite(*number) && !signbit(*number);
}

bool parse_count(const char *text, uint32_t *count) {
    char suffix[STINTI_SUFFIX_SIZE];
    double number;
    if (!stinti_split_amount(text, strlen(text), &number, suffix) || suffix[1] != ' ') return false;
    if (number < 1 || number > UINT32_MAX || number != (uint32_t)number) return false;
    *count = (uint32_t)number;
    return true;
}

const char *value_with_unit(int argc, char **argv, char joined[VALUE_ROOM]) {
    double percent;
    int64_t amount;
    if (optind >= argc || !access(argv[optind], F_OK) || !*argv[optind]) return optarg;
    if (snprintf(joined, VALUE_ROOM, "%s %s", optarg, argv[optind]) >= VALUE_ROOM) return optarg;
    bool has_unit = parse_percent(joined, &percent);
    for (int unit = STINT_NANOSECONDS; unit <= STINT_EVENTS; unit++)
        has_unit |= parse_amount(joined, (stint_unit)unit, &amount);
    if (!has_unit) return optarg;
    optind++;
    return joined;
}
