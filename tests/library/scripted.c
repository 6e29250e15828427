#include "scripted.h"

int64_t work_done, level_now;

const stinti_profile *silent_profile(outcome run) {
    CHECK_TEXT(run.err, "");
    CHECK_EQUAL(run.status, 0);
    return load_profile("p.json");
}

void region_in_other_file(int depth) {
    STINT_SCOPE(scripted, "shared");
    work_done += 1;
    if (depth) region_in_other_file(depth - 1);
}
