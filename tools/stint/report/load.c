/* Merges each file as soon as it is read, so that memory holds the merged tree and one file. */
#include "load.h"

#include "../common/message.h"
#include "../read/read.h"
#include "../run/processes.h"

#include <stint/profile/merge.h>

enum { MANY_FILES = 50 };

static bool merge_file(stinti_profile *all, const char *path) {
    stinti_profile one;
    if (!read_profile(path, &one)) return false;
    char bytes[512];
    stinti_buffer why = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    bool merged = stinti_merge_run(all, &one, &why);
    if (merged)
        merge_processes(all, &one);
    else
        complain("cannot merge %s: %s", path, stinti_buffer_text(&why));
    stinti_profile_release(&one);
    return merged;
}

bool load_profiles(char *const *paths, size_t count, stinti_profile *all) {
    bool loaded = read_profile(paths[0], all);
    for (size_t i = 1; loaded && i < count; i++) {
        if (count >= MANY_FILES && (i == 1 || i * 100 / count != (i - 1) * 100 / count))
            show_progress("merging profile %zu of %zu", i + 1, count);
        loaded = merge_file(all, paths[i]);
    }
    clear_progress();
    return loaded;
}
