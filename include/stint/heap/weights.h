/* Puts the owners' figures into a profile. Safe in a signal handler. */
#ifndef STINTI_HEAP_WEIGHTS_H
#define STINTI_HEAP_WEIGHTS_H

#include "sample.h"

/* What each region retains, with its descendants. */
STINTI_LOCAL void stinti_describe_retention(const stinti_collection *collection) {
    stinti_profile *profile = collection->profile;
    stinti_sample_state sample = stinti_describe_sample();
    if (!sample.is_partial) profile->heap.sample = stinti_max(sample.mean, sample.thinned_mean);
    for (const stinti_owner *owner = STINTI_LOAD(stinti_owners.newest); owner; owner = owner->older) {
        uint32_t row = stinti_runtime()->row_of(collection->rows, owner->place);
        if (row != STINTI_NO_REGION)
            profile->regions.items[row].retained += STINTI_PEEK(owner->retained.bytes);
    }
    for (size_t row = profile->regions.count; row-- > 0;) {
        const stinti_region *region = &profile->regions.items[row];
        if (region->parent != STINTI_NO_REGION)
            profile->regions.items[region->parent].retained += region->retained;
    }
}

typedef struct {
    double *of_owners; /* live bytes, each times the part of the run that it has lived */
    uint32_t count;
    int64_t start, now;
} stinti_ages;

STINTI_LOCAL void stinti_add_age(const stinti_followed_block *block, void *context) {
    const stinti_ages *ages = (const stinti_ages *)context;
    int64_t age = ages->now - stinti_time_of_birth(block->birth);
    if (block->owner->number >= ages->count || age <= 0) return;
    ages->of_owners[block->owner->number] += (double)stinti_weigh_block(block->size, block->mean).bytes *
                                             (double)age / (double)(ages->now - ages->start);
}

/* Our own functions, and those that only pass a size on to them. */
STINTI_LOCAL bool stinti_is_part_of_allocator(const char *symbol) {
    if (!strncmp(symbol, "_Znw", 4) || !strncmp(symbol, "_Zna", 4) || !strncmp(symbol, "stinti_", 7))
        return true;
    symbol += strspn(symbol, "_");
    STINTI_EACH_ITEM (name, "malloc\0calloc\0realloc\0reallocarray\0memalign\0posix_memalign\0aligned_alloc\0"
                            "valloc\0pvalloc\0strdup\0strndup\0wcsdup\0")
        if (!strcmp(symbol, name)) return true;
    return false;
}

STINTI_LOCAL uint32_t stinti_node_of_owner(const stinti_collection *collection, stinti_stacks *stacks,
                                           const stinti_owner *owner) {
    uint32_t node = stinti_node_of_stack(collection, stacks, owner->place, owner->stack);
    while (node != STINTI_NO_INDEX && stacks->nodes.items[node].parent != STINTI_NO_INDEX &&
           stinti_is_part_of_allocator(stacks->frames.items[stacks->nodes.items[node].frame].symbol))
        node = stacks->nodes.items[node].parent;
    return node;
}

/* An estimate, and after it its variance. */
STINTI_INLINE void stinti_set_estimate(int64_t *values, int64_t amount, int64_t error) {
    values[0] = stinti_max(amount, 0);
    if (__builtin_mul_overflow(error, error, &values[1])) values[1] = INT64_MAX;
}

STINTI_LOCAL const char *stinti_remark_on_sample(stinti_profile *profile, const stinti_sample_state *sample) {
    char bytes[240];
    stinti_buffer remark = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    if (sample->thinned_mean)
        stinti_put_phrase(&remark,
                          "the table of blocks was full at $n, so live blocks were thinned to one in $b",
                          (int64_t)stinti_most_followed(), sample->thinned_mean);
    if (sample->is_partial) {
        stinti_put(&remark, remark.size ? "; " : "");
        stinti_put(&remark,
                   "some blocks are missing, because heap_sample was off for a time or memory ran out");
    }
    return remark.size ? stinti_profile_text(profile, stinti_buffer_text(&remark)) : NULL;
}

STINTI_LOCAL void stinti_collect_owners(const stinti_collection *collection) {
    stinti_profile *profile = collection->profile;
    stinti_sample_state sample = stinti_describe_sample();
    stinti_stacks *stacks = stinti_add_stacks(profile);
    if (stacks && sample.mean == STINTI_FOLLOW_NONE) {
        stacks->heap_remark = "the option heap_sample is off";
        return;
    }
    const stinti_owner *owner = STINTI_LOAD(stinti_owners.newest);
    stinti_ages ages = {NULL, STINTI_LOAD(stinti_owners.count), sample.start, stinti_os_now()};
    if (!stacks || !(ages.of_owners = STINTI_NEW(&profile->arena, double, ages.count))) return;
    stacks->has_heap = true;
    stacks->heap_sample = sample.mean;
    stacks->heap_remark = stinti_remark_on_sample(profile, &sample);
    stinti_each_followed(stinti_add_age, &ages);
    for (; owner; owner = owner->older) {
        stinti_owner_estimates own = stinti_estimates_of(owner);
        int64_t values[STINTI_STACK_VALUES] = {0};
        if (!own.allocated.blocks) continue;
        stinti_set_estimate(&values[STINTI_STACK_ALLOCATED], own.allocated.bytes, own.allocated.bytes_error);
        stinti_set_estimate(&values[STINTI_STACK_ALLOCATIONS], own.allocated.blocks,
                            own.allocated.blocks_error);
        stinti_set_estimate(&values[STINTI_STACK_PEAK], own.at_peak.bytes, own.at_peak.bytes_error);
        stinti_set_estimate(&values[STINTI_STACK_RETAINED], own.retained.bytes, own.retained.bytes_error);
        values[STINTI_STACK_RETAINED_BLOCKS] = stinti_max(own.retained.blocks, 0);
        values[STINTI_STACK_RETAINED_AGE] = stinti_round(ages.of_owners[owner->number]);
        stinti_read_levels(&owner->levels, stinti_period_at(ages.now - ages.start), own.retained.bytes,
                           &values[STINTI_STACK_HELD_1], STINTI_EIGHTHS - 1);
        stinti_add_stack_values(stacks, stinti_node_of_owner(collection, stacks, owner), values);
    }
    stinti_discard(&profile->arena, ages.of_owners);
}

#endif
