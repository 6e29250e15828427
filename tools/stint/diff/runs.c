/* Reads the runs of one side, and checks that a gate can rest on them. */
#include <stint/format/stacks.h> /* before the type `sample`, which its parameters would shadow */

#include "../common/message.h"
#include "../common/pages.h"
#include "../common/queries.h"
#include "../read/folder.h"
#include "../read/origins.h"
#include "../read/read.h"
#include "comparison.h"

#include <inttypes.h>
#include <sys/stat.h>

/* Warns of a run whose figures are not like the others'. Gives false if a gate cannot rest on them. */
static bool check_run(comparison *diff, const char *path, const stinti_profile *run) {
    if (diff->merged_runs && diff->merged_runs != run->run.processes && diff->measure.stat <= STAT_SELF)
        complain("%s: it adds up %" PRIu64 " of the runs or ranks, and the profile before it %" PRIu64, path,
                 run->run.processes, diff->merged_runs);
    diff->merged_runs = run->run.processes;

    if (diff->gated && diff->measure.has_gaps) {
        complain("%s: without those numbers, %s cannot pass or fail a gate", path, diff->measure.metric);
        return false;
    }

    char words[64];
    const char *shortfall = describe_shortfall(&run->run, words, sizeof words);
    /* What a server retains is compared between its checkpoints. */
    const stack_weight *stacks = diff->set.stacks;
    if (!shortfall ||
        (stacks && stacks->value == STINTI_STACK_RETAINED && run->run.ended == STINTI_ENDED_RUNNING))
        return true;
    complain("%s: the program %s, so its figures %s", path, shortfall,
             diff->gated ? "cannot pass or fail a gate" : "may cover only a part of its work");
    return !diff->gated;
}

static bool gather_file(comparison *diff, side *into, const char *path, origin_list *origins) {
    stinti_profile run;
    bool gathered =
        load_run(&diff->set, path, &run) &&
        observe_run(&diff->set, &diff->measure, path, &run, &diff->set.tree.arena, &into->observations) &&
        check_run(diff, path, &run);
    if (gathered) note_origin(&diff->set.tree.arena, origins, path, &run.run);
    stinti_profile_release(&run);
    into->runs++;
    return gathered;
}

bool find_if_recording(const side *of, bool *is_recording) {
    struct stat file;
    *is_recording = false;
    if (stat(of->path, &file) || !(S_ISREG(file.st_mode) || S_ISDIR(file.st_mode))) return true;
    stinti_arena scratch = stinti_arena_on(&system_pages);
    stinti_texts paths = {0};
    bool is_read = list_profiles(&scratch, of->path, &paths);
    if (is_read && paths.count) {
        stinti_profile run;
        is_read = read_profile(paths.items[0], &run);
        const stinti_stacks *stacks = is_read ? stinti_find_stacks(&run) : NULL;
        *is_recording = stacks && stacks->has_cpu && stinti_has_only_programs(&run);
        stinti_profile_release(&run);
    }
    stinti_arena_release(&scratch);
    return is_read;
}

bool gather_runs(comparison *diff, side *into, const destinations *outputs) {
    stinti_texts paths = {0};
    origin_list origins = {0};
    bool gathered = list_profiles(&diff->set.tree.arena, into->path, &paths);
    for (size_t i = 0; gathered && i < paths.count; i++)
        gathered = spares_input(outputs, paths.items[i]) && gather_file(diff, into, paths.items[i], &origins);
    warn_of_unmerged_ranks(&origins);
    warn_of_repeats(&origins);
    return gathered;
}
