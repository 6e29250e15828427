/* The command's side of the pools. */
#ifndef STINT_RECORD_LINUX_POOLS_H
#define STINT_RECORD_LINUX_POOLS_H

#include "../pool.h"

#include <stint/weights/cursor.h>

typedef struct {
    pool_head *head; /* NULL if it could not be had */
    int id;
    uint32_t blocks;
} shared_pool;

/* The blocks of one part, in the order of its log. */
typedef struct {
    const stinti_block_view *blocks;
    size_t count;
    uint32_t first; /* names it within its pool, until it is returned */
} pool_part;

/* Creates them, and names them in the environment. False after a message. */
bool create_pools(shared_pool pools[POOLS], int64_t interval, int64_t heap_sample);
/* Lets in processes that have changed their user, from now on. Call it while signals are blocked. */
void answer_knocks(shared_pool pools[POOLS]);
void close_pools(shared_pool pools[POOLS]);
/* Whether another process has one attached, in whatever namespace. */
bool are_pools_in_use(const shared_pool pools[POOLS]);

/* Gives the number of parts, which are in `arena`. */
size_t list_parts(const shared_pool *pool, stinti_arena *arena, pool_part **parts);
/* Its process must be gone. */
void return_part(shared_pool *pool, const pool_part *part);

#endif
