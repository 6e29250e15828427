/* Which rows a view shows, and in what order: links for walking the tree, and the heaviest of many. */
#ifndef STINTI_FORMAT_OUTLINE_H
#define STINTI_FORMAT_OUTLINE_H

#include "../base/sort.h"
#include "report.h"

typedef struct {
    int64_t weight;
    uint32_t index;
} stinti_ranked;

/* Among equals the earlier wins, so a parent never comes after a child that weighs as much. */
STINTI_LOCAL bool stinti_outranks(const stinti_ranked *a, const stinti_ranked *b) {
    return a->weight != b->weight ? a->weight > b->weight : a->index < b->index;
}

STINTI_LOCAL bool stinti_is_outranked(const void *a, const void *b) {
    return stinti_outranks((const stinti_ranked *)b, (const stinti_ranked *)a);
}

STINTI_LOCAL size_t stinti_rows_to_show(const stinti_report *report, size_t count) {
    size_t rows = report->options.max_rows;
    if (!rows) rows = count > STINTI_WHOLE_ROWS ? (size_t)STINTI_FOLDED_ROWS : count;
    return rows < count ? rows : count;
}

/* Moves as many of the heaviest as the report has room for to the end, heaviest last, and gives how many. */
STINTI_NEVER_INLINE size_t stinti_rank(const stinti_report *report, stinti_ranked *items, size_t count) {
    size_t rows = stinti_rows_to_show(report, count);
    stinti_heap_sort(items, count, sizeof *items, stinti_is_outranked, rows);
    return rows;
}

/* Whether a row passes the options' label and share. */
STINTI_NEVER_INLINE bool stinti_is_wanted(const stinti_report *report, const char *label, int64_t weight,
                                          int64_t whole) {
    const stinti_text_options *options = &report->options;
    if (options->min_share > 0 && (double)weight < options->min_share * (double)whole) return false;
    return !options->matches || options->matches(label, options->context);
}

/* What a component's shares are of: the run's time, else the process's figure, else that of the top rows. */
STINTI_NEVER_INLINE int64_t stinti_whole_of(const stinti_report *report, uint32_t component) {
    const stinti_profile *profile = report->profile;
    if (component == STINTI_NO_COMPONENT) return 0;
    const stinti_column *column = &profile->components.items[component];
    int64_t whole = component == report->wall        ? profile->run.total.wall
                    : column->scope == STINT_PROCESS ? column->total
                                                     : 0;
    if (whole > 0) return whole;
    whole = 0;
    for (size_t i = 0; i < profile->regions.count; i++) {
        const stinti_region *region = &profile->regions.items[i];
        const stinti_metric *metric = stinti_find_metric(region, component);
        if (metric && column->kind == STINT_GAUGE)
            whole = stinti_max(whole, metric->peak);
        else if (metric &&
                 metric->statistics.laps) /* selves add up to the top rows, whatever bundles lie between */
            whole = stinti_saturating_add(whole, stinti_max(metric->self, 0));
    }
    return whole;
}

/* A region's place in the tree. Links are STINTI_NO_REGION where there is none. */
typedef struct {
    uint32_t child, sibling; /* those that are shown come first */
    uint32_t size;           /* the regions in its subtree */
    bool wanted, shown;
    bool shared; /* it or a shown descendant was run by several threads of one process */
} stinti_branch;

/* Gives a branch for each region, or NULL. The top rows hang from one more, at index -1. */
STINTI_NEVER_INLINE stinti_branch *stinti_new_branches(stinti_report *report) {
    size_t count = report->profile->regions.count + 1;
    stinti_branch *branches = STINTI_NEW(&report->scratch, stinti_branch, count);
    for (size_t i = 0; branches && i < count; i++) branches[i].child = STINTI_NO_REGION;
    return branches ? branches + 1 : NULL;
}

STINTI_LOCAL stinti_branch *stinti_branch_of(stinti_branch *branches, uint32_t region) {
    return region == STINTI_NO_REGION ? branches - 1 : branches + region;
}

/* Makes the region its parent's first child. */
STINTI_NEVER_INLINE void stinti_link_branch(const stinti_profile *profile, stinti_branch *branches,
                                            uint32_t region) {
    stinti_branch *parent = stinti_branch_of(branches, profile->regions.items[region].parent);
    branches[region].sibling = parent->child;
    parent->child = region;
}

STINTI_LOCAL bool stinti_is_shared(const stinti_region *region) {
    return region->threads > (region->ranks ? region->ranks : 1);
}

STINTI_NEVER_INLINE bool stinti_has_team(const stinti_report *report, const stinti_region *region) {
    return stinti_spread_of(report->profile, stinti_find_metric(region, report->weight), false)->members > 1;
}

STINTI_NEVER_INLINE int64_t stinti_weight_of(const stinti_report *report, uint32_t region) {
    const stinti_metric *metric = stinti_find_metric(&report->profile->regions.items[region], report->weight);
    return stinti_main_figure(metric,
                              !report->options.by_change && stinti_is_gauge(report->profile, report->weight));
}

/* Keeps the row that used most of each component, or that had its peak: what took the memory may have
 * taken no time. Of rows with the same peak, the last is the innermost. */
STINTI_LOCAL void stinti_keep_leaders(const stinti_report *report, stinti_ranked *ranked) {
    const stinti_profile *profile = report->profile;
    for (uint32_t component = 0; component < profile->components.count; component++) {
        bool is_gauge = stinti_is_gauge(profile, component);
        stinti_ranked most = {1, STINTI_NO_REGION}, highest = most;
        for (uint32_t i = 0; i < profile->regions.count; i++) {
            const stinti_metric *metric = stinti_find_metric(&profile->regions.items[i], component);
            if (!metric) continue;
            stinti_ranked used = {is_gauge ? metric->sum : metric->self, i}, peak = {metric->peak, i};
            if (used.weight >= most.weight) most = used;
            if (is_gauge && peak.weight >= highest.weight) highest = peak;
        }
        if (most.index != STINTI_NO_REGION) ranked[most.index].weight = INT64_MAX;
        if (highest.index != STINTI_NO_REGION) ranked[highest.index].weight = INT64_MAX;
    }
}

typedef struct {
    stinti_branch *branches; /* NULL without memory: the outline is then the first rows, found by searching */
    size_t wanted, shown;
} stinti_outline;

STINTI_NEVER_INLINE stinti_outline stinti_make_outline(stinti_report *report) {
    const stinti_profile *profile = report->profile;
    const stinti_region *regions = profile->regions.items;
    const uint32_t count = (uint32_t)profile->regions.count;
    const bool sorted = report->options.sort;
    stinti_ranked *ranked = STINTI_NEW(&report->scratch, stinti_ranked, count);
    stinti_branch *branches = ranked ? stinti_new_branches(report) : NULL;
    stinti_outline outline = {branches, 0, 0};
    if (!branches) {
        outline.wanted = outline.shown = (size_t)stinti_min(count, STINTI_WHOLE_ROWS);
        return outline;
    }
    int64_t whole = stinti_whole_of(report, report->weight);
    for (uint32_t i = 0; i < count; i++) {
        /* Until the rows are ranked, `index` holds their depth. */
        uint32_t depth = ranked[i].index =
            regions[i].parent == STINTI_NO_REGION ? 0 : ranked[regions[i].parent].index + 1;
        ranked[i].weight = stinti_weight_of(report, i);
        branches[i].wanted = depth <= report->options.max_depth - 1 &&
                             stinti_is_wanted(report, regions[i].label, ranked[i].weight, whole);
        /* After a crash, where the program was matters more than what was heavy. */
        if (regions[i].open && !sorted) ranked[i].weight = INT64_MAX;
    }
    if (!sorted && !report->options.max_rows) stinti_keep_leaders(report, ranked);
    for (uint32_t i = count; i-- > 0;) {
        uint32_t parent = regions[i].parent;
        stinti_branch_of(branches, parent)->size += ++branches[i].size;
        if (parent == STINTI_NO_REGION || !branches[i].wanted) continue;
        branches[parent].wanted = true;
        ranked[parent].weight = stinti_max(ranked[parent].weight, ranked[i].weight);
    }
    for (uint32_t i = 0; i < count; i++) {
        stinti_ranked item = {ranked[i].weight, i};
        if (branches[i].wanted) ranked[outline.wanted++] = item;
    }
    outline.shown = stinti_rank(report, ranked, outline.wanted);
    stinti_ranked *shown = ranked + outline.wanted - outline.shown;
    for (size_t i = 0; i < outline.shown; i++) {
        branches[shown[i].index].shown = true;
        shown[i].weight = stinti_weight_of(report, shown[i].index); /* no longer its heaviest descendant's */
    }
    if (sorted) stinti_rank(report, shown, outline.shown);
    for (uint32_t i = count; i-- > 0;)
        if (!branches[i].shown) stinti_link_branch(profile, branches, i);
    for (uint32_t i = count; i-- > 0;) {
        if (!branches[i].shown) continue;
        if (!sorted) stinti_link_branch(profile, branches, i);
        if (branches[i].shared || stinti_has_team(report, &regions[i]))
            branches[i].shared = stinti_branch_of(branches, regions[i].parent)->shared = true;
    }
    for (size_t i = 0; sorted && i < outline.shown; i++)
        stinti_link_branch(profile, branches, shown[i].index);
    return outline;
}

/* A walk begins as {STINTI_NO_REGION, 0}. */
typedef struct {
    uint32_t region;
    size_t level; /* 1 for a top row */
} stinti_walk;

/* Steps to the next row, depth first, or gives false. A row that is not shown stands for itself and its later
 * siblings, and the walk passes over them all. */
STINTI_NEVER_INLINE bool stinti_walk_on(const stinti_profile *profile, const stinti_outline *outline,
                                        stinti_walk *walk) {
    const stinti_region *regions = profile->regions.items;
    uint32_t parent = walk->region, after = STINTI_NO_REGION;
    bool passed = outline->branches && parent != STINTI_NO_REGION && !outline->branches[parent].shown;
    if (passed) parent = regions[parent].parent, walk->level--;
    for (;; passed = false) {
        uint32_t next = after + 1;
        if (outline->branches) {
            next = after == STINTI_NO_REGION ? stinti_branch_of(outline->branches, parent)->child
                                             : outline->branches[after].sibling;
        } else {
            while (next < outline->shown && regions[next].parent != parent) next++;
            passed = next == outline->shown;
        }
        if (!passed && next != STINTI_NO_REGION) {
            walk->region = next;
            walk->level++;
            return true;
        }
        if (parent == STINTI_NO_REGION) return false;
        after = parent;
        parent = regions[parent].parent;
        walk->level--;
    }
}

#endif
