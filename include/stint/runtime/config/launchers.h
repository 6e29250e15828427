/* What the launcher of a parallel job tells each process through its environment. */
#ifndef STINTI_RUNTIME_CONFIG_LAUNCHERS_H
#define STINTI_RUNTIME_CONFIG_LAUNCHERS_H

#include "options.h"

typedef struct {
    int64_t rank, ranks;
    bool is_disputed; /* a variable is left over from another launcher, and nobody can tell which */
} stinti_placement;

STINTI_LOCAL int64_t stinti_count_in_environment(const char *variable) {
    const char *text = stinti_environment(variable);
    stinti_word value = stinti_trim(text ? text : "", text ? strlen(text) : 0);
    int64_t count = STINT_UNAVAILABLE;
    stinti_parse_amount(value.text, value.length, STINT_EVENTS, &count);
    return count;
}

STINTI_LOCAL stinti_placement stinti_ask_launcher(void) {
    /* Innermost first. A batch system, or whatever started mpiexec itself, sets the outer ones too. */
    static const struct {
        char rank[21], ranks[21];
        bool is_outer;
    } launchers[] = {{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", false},
                     {"PMI_RANK", "PMI_SIZE", false}, /* Hydra, and others that speak PMI-1 or PMI-2 */
                     {"PMI_ID", "", false},           /* Hydra with -pmi-port */
                     {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE", false},
                     {"PALS_RANKID", "", false},
                     {"ALPS_APP_PE", "", false},
                     {"FLUX_TASK_RANK", "FLUX_JOB_SIZE", true},
                     {"PMIX_RANK", "", true},
                     {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", true}};
    stinti_placement placement = {STINT_UNAVAILABLE, STINT_UNAVAILABLE, false};
    bool is_outer = false;
    for (size_t i = 0; i < STINTI_COUNT_OF(launchers); i++) {
        int64_t rank = stinti_count_in_environment(launchers[i].rank);
        if (rank == STINT_UNAVAILABLE) continue;
        if (placement.rank == STINT_UNAVAILABLE) {
            placement.rank = rank;
            /* Among the outer ones there is no order, so any two that differ are a dispute. */
            is_outer = launchers[i].is_outer;
        }
        if (rank != placement.rank)
            placement.is_disputed = placement.is_disputed || is_outer || !launchers[i].is_outer;
        else if (placement.ranks == STINT_UNAVAILABLE)
            placement.ranks = stinti_count_in_environment(launchers[i].ranks);
    }
    return placement;
}

#endif
