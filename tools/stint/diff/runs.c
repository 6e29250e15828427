/* Reads the runs of one side, one at a time, and keeps only each region's figure. */
#include "../common/message.h"
#include "../common/queries.h"
#include "../read/folder.h"
#include "../read/read.h"
#include "../run/processes.h"
#include "comparison.h"

#include <inttypes.h>
#include <strings.h>

static const stinti_column concurrent_peak = {.label = CONCURRENT_PEAK,
                                              .kind = STINT_GAUGE,
                                              .scope = STINT_PROCESS,
                                              .unit = STINT_BYTES,
                                              .available = true};

static bool has_concurrent_peak(const stinti_profile *run) {
    return run->processes && run->processes->peak.rss != STINT_UNAVAILABLE;
}

static void complain_of_metric(const char *path, const stinti_profile *run, const char *metric) {
    char bytes[2048];
    stinti_buffer others = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    put_measured_components(&others, run);
    if (has_concurrent_peak(run)) stinti_put(&others, others.size ? ", " CONCURRENT_PEAK : CONCURRENT_PEAK);
    if (others.size)
        complain("%s: it has no %s; choose another with --metric: %s", path, metric,
                 stinti_buffer_text(&others));
    else
        complain("%s: it has no %s, nor any other metric", path, metric);
}

/* The user may have typed the metric in another letter case. */
static void respell_metric(comparison *diff, const stinti_profile *run) {
    uint32_t component = find_typed_component(run, diff->metric);
    if (component == STINTI_NO_COMPONENT) return;
    const char *label = stinti_profile_text(&diff->tree, run->components.items[component].label);
    if (label) diff->metric = label;
}

/* The run's description of the metric, if that agrees with the earlier runs'. Otherwise NULL, and why. */
static const stinti_column *find_metric(comparison *diff, const char *path, const stinti_profile *run) {
    uint32_t component = stinti_find_component(run, diff->metric);
    const stinti_column *column = &concurrent_peak;
    if (component != STINTI_NO_COMPONENT) {
        column = &run->components.items[component];
    } else if (strcasecmp(diff->metric, CONCURRENT_PEAK) != 0 || !has_concurrent_peak(run)) {
        complain_of_metric(path, run, diff->metric);
        return NULL;
    }

    if (!column->available)
        complain("%s: %s was unavailable%s%s", path, column->label, column->remark ? ": " : "",
                 column->remark ? column->remark : "");
    else if (stinti_add_component(&diff->tree, column) == STINTI_NO_COMPONENT)
        complain("out of memory");
    else if (column->unit != metric_of(diff)->unit || column->kind != metric_of(diff)->kind)
        complain("%s: its %s has another unit or kind than in the profiles before it", path, column->label);
    else
        return column;
    return NULL;
}

/* Warns of a run whose figures are not like the others'. Gives false if a gate cannot rest on them. */
static bool check_run(comparison *diff, const char *path, const stinti_profile *run) {
    if (diff->merged_runs && diff->merged_runs != run->run.processes)
        complain("%s: it adds up %" PRIu64 " of the runs or ranks, and the profile before it %" PRIu64, path,
                 run->run.processes, diff->merged_runs);
    diff->merged_runs = run->run.processes;

    char words[64];
    const char *shortfall = describe_shortfall(&run->run, words, sizeof words);
    if (!shortfall) return true;
    complain("%s: the program %s, so its figures %s", path, shortfall,
             diff->gated ? "cannot pass or fail a gate" : "may cover only a part of its work");
    return !diff->gated;
}

static void keep(comparison *diff, side *into, observation seen) {
    observation *slot = STINTI_APPEND(&diff->tree.arena, into->observations);
    if (slot) *slot = seen;
}

/* A process whose end was not seen went on for up to one gap between polls. */
static int64_t unseen_in(const stinti_profile *run, const stinti_metric *metric) {
    if (!metric || !(metric->flags & STINTI_PARTIAL) || !run->processes) return 0;
    return stinti_round((double)metric->statistics.laps *
                        (double)stinti_max(run->processes->watch.longest_gap, 0));
}

/* `stint run` names its one top-level region after the command. Two commands, such as ./old and ./new, are
 * there to be compared with each other, so the first one's name stands for both. */
static void align_command(comparison *diff, const char *path, stinti_profile *run) {
    if (!run->processes || !run->regions.count) return;
    for (size_t i = 1; i < run->regions.count; i++)
        if (run->regions.items[i].parent == STINTI_NO_REGION) return;
    const char **label = &run->regions.items[0].label;
    if (!diff->command) {
        diff->command = stinti_profile_text(&diff->tree, *label);
    } else if (strcmp(diff->command, *label) != 0) {
        complain("%s: its command '%s' is compared with '%s'", path, *label, diff->command);
        *label = diff->command;
    }
}

/* Gives false if the metric measured none of the run's regions. */
static bool observe_regions(comparison *diff, side *into, stinti_profile *run) {
    uint32_t component = stinti_find_component(run, diff->metric);
    stint_kind kind = metric_of(diff)->kind;
    struct place {
        uint32_t region; /* in the comparison's tree */
        bool in_whole;   /* it or an ancestor was counted toward the whole run */
    } *places = STINTI_NEW(&run->arena, struct place, run->regions.count);
    observation whole = {WHOLE_RUN, 0, STINT_UNAVAILABLE, 1, 0};
    for (size_t i = 0; places && i < run->regions.count; i++) {
        const stinti_region *region = &run->regions.items[i];
        struct place parent = {WHOLE_RUN, false};
        if (region->parent != STINTI_NO_REGION) parent = places[region->parent];
        const stinti_metric *metric = stinti_find_metric(region, component);
        observation seen = {stinti_add_region(&diff->tree, parent.region, region->label),
                            metric ? metric->flags : 0, stinti_main_figure(metric, kind == STINT_GAUGE),
                            region->count, unseen_in(run, metric)};
        if (seen.region == STINTI_NO_REGION) break;
        bool measured = seen.value != STINT_UNAVAILABLE;
        if (measured || region->count) keep(diff, into, seen);
        places[i] = (struct place){seen.region, parent.in_whole || measured};
        if (!measured || parent.in_whole) continue;
        whole.flags |= seen.flags;
        whole.value = kind == STINT_GAUGE || whole.value == STINT_UNAVAILABLE
                          ? stinti_max(whole.value, seen.value)
                          : stinti_saturating_add(whole.value, seen.value);
    }
    keep(diff, into, whole);
    return whole.value != STINT_UNAVAILABLE;
}

static bool observe_run(comparison *diff, side *into, const char *path, stinti_profile *run) {
    if (!diff->tree.components.count) respell_metric(diff, run);
    const stinti_column *column = find_metric(diff, path, run);
    if (!column || !check_run(diff, path, run)) return false;
    if (column->partial)
        complain("%s: some of its threads or ranks could not measure %s", path, column->label);
    into->runs++;
    bool measured = true;
    if (column == &concurrent_peak) {
        keep(diff, into, (observation){WHOLE_RUN, STINTI_SAMPLED_PEAK, run->processes->peak.rss, 1, 0});
    } else {
        align_command(diff, path, run);
        measured = observe_regions(diff, into, run);
    }

    if (diff->tree.arena.exhausted || run->arena.exhausted)
        complain("out of memory");
    else if (!measured)
        complain("%s: no region was measured with %s", path, diff->metric);
    else
        return true;
    return false;
}

static bool gather_file(comparison *diff, side *into, const char *path) {
    stinti_profile run;
    bool gathered = read_profile(path, &run) && observe_run(diff, into, path, &run);
    stinti_profile_release(&run);
    return gathered;
}

bool gather_runs(comparison *diff, side *into) {
    const char *whole = strcasecmp(diff->metric, CONCURRENT_PEAK) != 0 ? "(all regions)" : "(all processes)";
    stinti_add_region(&diff->tree, STINTI_NO_REGION, whole); /* becomes WHOLE_RUN, or is found there */
    stinti_texts paths = {0};
    bool gathered = list_profiles(&diff->tree.arena, into->path, &paths);
    for (size_t i = 0; gathered && i < paths.count; i++) gathered = gather_file(diff, into, paths.items[i]);
    return gathered;
}
