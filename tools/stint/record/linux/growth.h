/* The weight `resident`, from the addresses of sampled page faults. Nothing tells when memory is returned,
 * but a block of addresses holds only so much: a further fault in it takes the place of the earliest. A stack
 * gets the most that it has held, so a buffer that is mapped a thousand times counts once. */
#ifndef STINT_RECORD_LINUX_GROWTH_H
#define STINT_RECORD_LINUX_GROWTH_H

#include <stint/profile/stacks.h>

enum { SAMPLES_PER_BLOCK = 8 };

typedef struct {
    uint64_t number, samples;
    uint32_t nodes[SAMPLES_PER_BLOCK];
} address_block;

/* Begins as all zeroes. */
typedef struct {
    STINTI_LIST(address_block) blocks;
    stinti_index index;
    STINTI_LIST(uint32_t) returned; /* by node: how many samples it is below its most */
} growth_table;

/* Whether a sample, which stands for that many bytes, takes its node beyond the most that it has held. */
bool is_growth(growth_table *table, stinti_arena *arena, uint32_t node, uint64_t address, int64_t bytes);

#endif
