/* Amounts as people type them. */
#include "amount.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char blanks[] = " \t\r\n";

static const struct {
    stint_unit unit;
    double factor;
    const char *names[5];
} suffixes[] = {
    {STINT_NANOSECONDS, 1, {"ns"}},
    {STINT_NANOSECONDS, 1e3, {"us", "\xc2\xb5s", "\xce\xbcs", "usec"}},
    {STINT_NANOSECONDS, 1e6, {"ms", "msec"}},
    {STINT_NANOSECONDS, 1e9, {"s", "sec", "secs", "second", "seconds"}},
    {STINT_NANOSECONDS, 60e9, {"m", "min", "mins", "minute", "minutes"}},
    {STINT_NANOSECONDS, 3600e9, {"h", "hour", "hours"}},
    {STINT_BYTES, 1, {"", "B", "byte", "bytes"}},
    {STINT_BYTES, 0x1p10, {"K", "Ki", "KiB"}},
    {STINT_BYTES, 0x1p20, {"M", "Mi", "MiB"}},
    {STINT_BYTES, 0x1p30, {"G", "Gi", "GiB"}},
    {STINT_BYTES, 0x1p40, {"T", "Ti", "TiB"}},
    {STINT_BYTES, 1e3, {"kB"}},
    {STINT_BYTES, 1e6, {"MB"}},
    {STINT_BYTES, 1e9, {"GB"}},
    {STINT_BYTES, 1e12, {"TB"}},
    {STINT_EVENTS, 1, {""}},
    {STINT_EVENTS, 1e3, {"k"}},
    {STINT_EVENTS, 1e6, {"M"}},
    {STINT_EVENTS, 1e9, {"G"}},
};

/* Reads a decimal number that is not negative, and gives what follows it; NULL if there is none. */
static const char *read_decimal(const char *text, double *number) {
    char *end;
    *number = strtod(text, &end);
    bool decimal = strspn(text, " \t\r\n+-.0123456789eE") >= (size_t)(end - text);
    return end != text && decimal && *number >= 0 && *number < 9e18 ? end + strspn(end, blanks) : NULL;
}

static bool is_only(const char *text, const char *word) {
    size_t length = strlen(word);
    return !strncasecmp(text, word, length) && !text[length + strspn(text + length, blanks)];
}

bool parse_amount(const char *text, stint_unit unit, int64_t *amount) {
    double number;
    const char *suffix = read_decimal(text, &number);
    if (!suffix) return false;
    double factor = number == 0 && !*suffix;
    for (size_t i = 0; i < STINTI_COUNT_OF(suffixes); i++)
        for (size_t n = 0; n < STINTI_COUNT_OF(suffixes[i].names) && suffixes[i].names[n]; n++)
            if (suffixes[i].unit == unit && is_only(suffix, suffixes[i].names[n]))
                factor = suffixes[i].factor;
    if (factor == 0 || number * factor >= 9e18) return false;
    *amount = stinti_round(number * factor);
    return true;
}

const char *describe_amount(stint_unit unit) {
    if (unit == STINT_BYTES) return "a size such as 512KiB or 1.5GiB";
    return unit == STINT_EVENTS ? "a number such as 100 or 10k" : "a time such as 5ms or 1.5s";
}

bool parse_percent(const char *text, double *percent) {
    double number;
    const char *suffix = read_decimal(text, &number);
    if (!suffix || (*suffix && !is_only(suffix, "%"))) return false;
    *percent = number;
    return true;
}

bool parse_count(const char *text, uint32_t *count) {
    double number;
    const char *suffix = read_decimal(text, &number);
    if (!suffix || *suffix || number < 1 || number > UINT32_MAX || number != (uint32_t)number) return false;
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
