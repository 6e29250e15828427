#include "retention.h"

#include "windows.h"

/* A rise must stand for this many followed blocks, or be this many standard deviations. */
enum { FEWEST_BLOCKS = 32, DEVIATIONS = 3 };

int64_t owners_sample(const stinti_profile *profile) {
    const stinti_window *first = profile->windows.items, *last = first + profile->windows.count - 1;
    if (profile->heap.sample <= 1) return profile->heap.sample == 1;
    if (last > first && !last->steps) last--;
    double rise =
        (double)process_figure(last, STEP_HEAP_LIVE) - (double)process_figure(first, STEP_HEAP_LIVE);
    return __builtin_fabs(rise) >= (double)(FEWEST_BLOCKS * profile->heap.sample) ? profile->heap.sample : 0;
}

bool shows_retained(const stinti_profile *profile, uint32_t component) {
    return owners_sample(profile) && !strcmp(profile->components.items[component].label, "heap_live");
}

int64_t retained_in_window(const stinti_window_entry *entry) {
    return stinti_highest_part(entry->retained, entry->others_retained);
}

int64_t amount_in_window(const stinti_profile *profile, const stinti_window_entry *entry) {
    return shows_retained(profile, entry->component) ? retained_in_window(entry)
                                                     : stinti_highest_part(entry->sum, entry->others);
}

static void judge_by_owners(stinti_buffer *verdict, double sample, trend *found,
                            const trend_series *retained) {
    trend kept = find_trend(retained);
    /* An estimate of n bytes has a variance of at most n times the mean. */
    double variance = (sample - 1) * (kept.early + kept.late);
    if (rise_of(&kept) * rise_of(&kept) <= DEVIATIONS * DEVIATIONS * variance) kept.direction = 0;
    put_trend_verdict(verdict, &kept, true, STINT_BYTES);
    found->direction = kept.direction;
}

void judge_retention(stinti_buffer *verdict, const retention *memory, trend *found,
                     const trend_series *retained, unsigned marks) {
    if (memory->sample > 0) {
        judge_by_owners(verdict, memory->sample, found, retained);
        return;
    }
    double own = found->direction * rise_of(found), process = found->direction * memory->process_rise;
    bool is_undone = own > 1.25 * process, rose = found->direction > 0;
    bool is_in_doubt =
        marks & (STINTI_OTHER_THREADS | STINTI_BOUND) || (rose && memory->highest_rise - process > own / 2);
    if (!is_undone && !is_in_doubt) {
        put_trend_verdict(verdict, found, true, STINT_BYTES);
        return;
    }
    if (rose && is_undone) {
        stinti_put(verdict, process > own / 10 ? "partly freed elsewhere" : "freed elsewhere");
    } else if (rose) {
        stinti_put(verdict, "may keep ");
        put_movement(verdict, found, STINT_BYTES);
    }
    found->direction = 0;
}

void put_doubt_about_retention(const stinti_report *report) {
    const stinti_heap *heap = &report->profile->heap;
    stinti_put(report->out, "Other regions or threads move this gauge too. To see who keeps the memory,\n");
    stinti_put(report->out, !heap->sample ? "include <stint/heap.h> and <stint/stacks.h>.\n"
                            : !owners_sample(report->profile)
                                ? "run with STINT_HEAP_SAMPLE=all, or see --stacks resident.\n"
                                : "see --stacks resident.\n");
}
