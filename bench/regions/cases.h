/* The pieces of work that the benchmark of regions times. Each does `laps` starts and stops. */
#ifndef STINT_BENCH_CASES_H
#define STINT_BENCH_CASES_H

#include <stddef.h>

typedef struct {
    const char *name;
    void (*run)(size_t laps);
    void (*baseline)(size_t laps); /* another case's `run` */
    double target;                 /* the highest ratio to it that we accept, or 0 */
    size_t laps;                   /* in a batch */
    int instructions;              /* the most that we accept, or 0 */
    void (*work)(
        size_t laps); /* another case's `run`, which is a part of this one and is taken off; or NULL */
} bench_case;

enum { MANY_SIBLINGS = 100000, FEW_SIBLINGS = 1000, LABEL_SIZE = 16 };
/* "region 0", "region 1"... */
extern char numbered_labels[MANY_SIBLINGS][LABEL_SIZE];

/* For about 3 microseconds in each lap. While instructions are counted there are none: at valgrind's pace
 * they would make the upkeep of each millisecond seem frequent. */
extern int steps_of_work;

void two_counter_reads(size_t laps);
void scope_in_library(size_t laps);
void tracy_zone(size_t laps);
void tracy_siblings(size_t laps);

/* Each ends with a case that has no name. */
extern const bench_case own_cases[];
const bench_case *peer_cases(void);

#endif
