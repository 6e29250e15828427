/* The cost of each step of stint_mpi_write's reduction, for 10,000 ranks simulated in one process. */
#include "../figures.h"
#include "simulation.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>

enum { RANKS = 10000, REGIONS = 200, FANOUT = 6, LAPS = 20, LEVELS = 14 };

static struct {
    int steps;
    double seconds[RANKS / 2];
    size_t most_sent, most_held;
} levels[LEVELS];

/* Each rank leaves out a few of the leaves, and its laps are its own. */
static void fill(stinti_profile *profile, int rank) {
    begin_rank(profile, rank);
    for (uint32_t i = 0; i < REGIONS; i++) {
        char label[32];
        if (i > REGIONS / FANOUT && !random_below(10)) continue;
        snprintf(label, sizeof label, "function_%u", i);
        uint32_t region = stinti_add_region(profile, i ? (i - 1) / FANOUT : STINTI_NO_REGION, label);
        add_random_laps(profile, region, 0, 10000 * (i + 1), LAPS);
        add_random_laps(profile, region, 1, 4096 * (i + 1), LAPS);
    }
}

static void observe(const merge_step *step) {
    int level = __builtin_ctz((unsigned)step->width);
    levels[level].seconds[levels[level].steps++] = step->seconds;
    if (step->sent_bytes > levels[level].most_sent) levels[level].most_sent = step->sent_bytes;
    if (step->peak_bytes > levels[level].most_held) levels[level].most_held = step->peak_bytes;
}

int main(void) {
    stinti_reduction alone = simulate(&(simulation){0, 1, fill, NULL});
    double one = (double)held_bytes, first = 0, all = 0;
    stinti_profile_release(&alone.profile);
    stinti_reduction root = simulate(&(simulation){0, RANKS, fill, observe});
    CHECK_TEXT(root.failure, "");
    CHECK_EQUAL(root.profile.regions.items[0].ranks, RANKS);
    printf(
        "%d ranks of %d regions; one profile takes %.0f KiB. Target: time and memory per step stay flat.\n",
        RANKS, REGIONS, one / 1024);
    printf("step  merges  median time  ratio  most sent  most held  in profiles\n");
    for (int level = 0; level < LEVELS; level++) {
        double typical = median(levels[level].seconds, (size_t)levels[level].steps);
        if (!level) first = typical;
        all += typical;
        printf("%4d %7d %9.0f us %6.2f %6zu KiB %6zu KiB %12.2f\n", level + 1, levels[level].steps,
               typical * 1e6, typical / first, levels[level].most_sent / 1024, levels[level].most_held / 1024,
               (double)levels[level].most_held / one);
    }
    printf("Rank 0 receives and merges for %.1f ms in all.\n", all * 1e3);
    stinti_profile_release(&root.profile);
    return 0;
}
