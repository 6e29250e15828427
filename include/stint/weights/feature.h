/* The table of weights in a program that has the runtime: one for all its modules, and under `stint record`
 * the recorder's. */
#ifndef STINTI_WEIGHTS_FEATURE_H
#define STINTI_WEIGHTS_FEATURE_H

#include "../core/module.h"
#include "read.h"
#include "table.h"

/* Under `stint record`, the recorder has seen to it. */
STINTI_LOCAL void stinti_weights_after_fork(stinti_thread *thread STINTI_UNUSED) {
    if (stinti_the_weights && !stinti_runtime()->recorder) stinti_begin_log();
}

/* Sets this file's stinti_the_weights. Call it at start-up, before adding an engine's feature. False without
 * memory. */
STINTI_LOCAL bool stinti_find_weights(void) {
    static stinti_weights own;
    const stinti_services *runtime = stinti_runtime();
    if (stinti_the_weights) return true;
    stinti_hooks hooks = STINTI_ZERO;
    hooks.after_fork = stinti_weights_after_fork;
    stinti_feature *feature = runtime->add_feature("weights", &hooks);
    if (!feature) return false;
    if (!feature->shared && runtime->recorder) feature->shared = runtime->recorder->weights;
    if (feature->shared) {
        STINTI_STORE(stinti_the_weights, (stinti_weights *)feature->shared);
    } else {
        own.here = runtime->here;
        own.heap_sample = runtime->option(STINTI_OPTION_HEAP_SAMPLE);
        stinti_create_weights(&own);
        feature->shared = stinti_the_weights;
    }
    if (feature->hooks.after_fork == hooks.after_fork)
        stinti_os_pin_anchor(&stinti_this_module, STINTI_ABI_VERSION);
    return stinti_the_weights != NULL;
}

/* For a `collect` hook. Reads the log into the snapshot. */
STINTI_LOCAL void stinti_collect_weights(const stinti_collection *collection, stinti_namer *namer,
                                         bool wants_samples) {
    stinti_profile *profile = collection->profile;
    stinti_arena scratch = stinti_arena_on(profile->arena.pages);
    const stinti_log_block *newest = STINTI_LOAD(stinti_the_weights->own->newest), *block;
    size_t count = 0;
    for (block = newest; block; block = block->older) count++;
    stinti_block_view *blocks = STINTI_NEW(&scratch, stinti_block_view, count), *view = blocks;
    if (!blocks) {
        profile->arena.exhausted = true;
        return;
    }
    for (block = newest, view += count; block; block = block->older) {
        (--view)->words = block->words;
        view->number = block->number;
    }
    const stinti_log_request request = {
        blocks,
        count,
        namer,
        STINTI_NO_REGION,
        wants_samples,
        stinti_the_weights->reports_heap,
        stinti_os_now(),
        stinti_add_figures(profile->run.total.user, profile->run.total.system),
        profile->memory.peak,
        NULL};
    stinti_read_log(&request, profile);
    stinti_arena_release(&scratch);
}

#endif
