/* Runs the reduction of <stint/mpi.h> for any number of ranks in one process, the highest first. */
#ifndef STINT_TESTS_MPI_SIMULATION_H
#define STINT_TESTS_MPI_SIMULATION_H

#include <stint/mpi/reduce.h>

/* Counts what profiles hold. Once `mappings_left` has reached 0, one mapping fails. */
extern const stinti_pages counted_pages;
extern size_t held_bytes;
extern long mappings_left;

/* One rank's receiving and merging of a profile that stands for `width` ranks. */
typedef struct {
    int width;
    double seconds;
    size_t sent_bytes, peak_bytes;
} merge_step;

typedef struct {
    int root, ranks;
    void (*fill)(stinti_profile *profile, int rank);
    void (*observe)(const merge_step *step); /* or NULL */
} simulation;

/* Gives the root's part when it is done. The caller releases its profile. */
stinti_reduction simulate(const simulation *job);

/* Adds laps of one component around a typical amount. */
void add_random_laps(stinti_profile *profile, uint32_t region, uint32_t component, int64_t typical, int laps);
/* A run with the components wall_clock and page_rss, in that order. */
void begin_rank(stinti_profile *profile, int rank);

#endif
