#include "scripted.h"

int64_t work_done, level_now;

void region_in_other_file(int depth) {
    STINT_SCOPE(scripted, "shared");
    work_done += 1;
    if (depth) region_in_other_file(depth - 1);
}
