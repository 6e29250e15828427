/* `stint diff`: its options, its steps and its exit status. */
#include "diff.h"

#include "../common/amount.h"
#include "../common/message.h"
#include "../common/output.h"
#include "../common/pages.h"
#include "comparison.h"

#include <getopt.h>

static const char help[] =
    "Usage: stint diff [OPTION]... OLD NEW\n"
    "Compare counters' sums or gauges' peaks, region by region, largest change first.\n"
    "\n"
    "OLD and NEW are profiles, or folders of repeated runs (*.json). Folders are\n"
    "compared by their medians, and a change within their spread never fails.\n"
    "\n"
    "Options:\n"
    "      --metric COMPONENT    what to compare (default: wall_clock); profiles of\n"
    "                            'stint run' also have " CONCURRENT_PEAK "\n"
    "      --fail-above PERCENT  fail if a region grew by more than this\n"
    "      --min-delta AMOUNT    but never for less than this, such as 5ms or 4MiB\n"
    "                            (default: 1ms, 1MiB or 100 events)\n"
    "      --all                 show every row, not only the 20 largest of each list\n"
    "  -h, --help                show this help\n"
    "\n"
    "Exit status:\n"
    "  0  no regression, or no --fail-above\n"
    "  1  a regression\n"
    "  2  bad usage, unreadable input or a missing metric; with --fail-above, also no\n"
    "     common region, or a run that failed, was killed or was still running\n"
    "\n"
    "Examples:\n"
    "  stint diff old.json new.json\n"
    "  stint diff --fail-above 10% --min-delta 5ms runs/main runs/branch\n"
    "  stint diff --metric page_rss --fail-above 5% old.json new.json\n";

enum { DEFAULT_ROWS = 20 };

static const int64_t default_min_delta[] = {
    [STINT_NANOSECONDS] = 1000000, [STINT_BYTES] = STINTI_MIB, [STINT_EVENTS] = 100};

/* The amount can be read only once a profile has said what the metric's unit is. */
static bool settle_min_delta(comparison *diff, const char *text) {
    stint_unit unit = metric_of(diff)->unit;
    diff->min_delta = default_min_delta[unit];
    if (!text || parse_amount(text, unit, &diff->min_delta)) return true;
    complain_of_usage("diff", "--min-delta for %s takes %s, not '%s'", diff->metric, describe_amount(unit),
                      text);
    return false;
}

static int compare(comparison *diff, const char *min_delta, size_t rows) {
    if (!gather_runs(diff, &diff->sides[OLD]) || !settle_min_delta(diff, min_delta) ||
        !gather_runs(diff, &diff->sides[NEW]))
        return STATUS_TROUBLE;
    if (!judge_changes(diff)) {
        complain("out of memory");
        return STATUS_TROUBLE;
    }

    output_file file;
    if (!open_output(&file, NULL)) return STATUS_TROUBLE;
    put_comparison(&file.buffer, diff, rows, output_takes_colour(&file));
    if (!close_output(&file)) return STATUS_TROUBLE;
    if (diff->gated && !count_compared(diff)) {
        complain("nothing to compare: %s and %s have no common region with %s", diff->sides[OLD].path,
                 diff->sides[NEW].path, diff->metric);
        return STATUS_TROUBLE;
    }
    return diff->tally[REGRESSION] ? STATUS_REGRESSION : STATUS_OK;
}

int diff_command(int argc, char **argv) {
    enum { METRIC = 256, FAIL_ABOVE, MIN_DELTA, ALL };
    static const struct option options[] = {{"metric", required_argument, NULL, METRIC},
                                            {"fail-above", required_argument, NULL, FAIL_ABOVE},
                                            {"min-delta", required_argument, NULL, MIN_DELTA},
                                            {"all", no_argument, NULL, ALL},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    comparison diff = {.metric = "wall_clock"};
    char percent_words[VALUE_ROOM], amount_words[VALUE_ROOM];
    const char *percent = NULL, *min_delta = NULL;
    size_t rows = DEFAULT_ROWS;
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1;) {
        switch (option) {
        case METRIC:
            diff.metric = optarg;
            break;
        case FAIL_ABOVE:
            percent = value_with_unit(argc, argv, percent_words);
            break;
        case MIN_DELTA:
            min_delta = value_with_unit(argc, argv, amount_words);
            break;
        case ALL:
            rows = SIZE_MAX;
            break;
        case 'h':
            return print_text(help);
        default:
            return complain_of_option("diff", option, argv);
        }
    }
    diff.gated = percent != NULL;
    if (percent && !parse_percent(percent, &diff.fail_above))
        return complain_of_usage("diff", "--fail-above takes a percentage such as 10 or 2.5%%, not '%s'",
                                 percent);
    if (argc - optind != SIDES)
        return complain_of_usage("diff", "name two profiles or folders, OLD and NEW, not %d%s", argc - optind,
                                 argc - optind > SIDES ? "; repeated runs go in a folder" : "");
    diff.sides[OLD].path = argv[optind];
    diff.sides[NEW].path = argv[optind + 1];

    stinti_profile_init(&diff.tree, &system_pages);
    int status = compare(&diff, min_delta, rows);
    stinti_profile_release(&diff.tree);
    return status;
}
