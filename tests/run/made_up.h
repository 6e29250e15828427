/* Builds a list of processes by hand. */
#ifndef STINT_TESTS_RUN_MADE_UP_H
#define STINT_TESTS_RUN_MADE_UP_H

#include "watched.h"

static stinti_profile made_up;

static stinti_texts split(const char *line) {
    stinti_texts words = {0};
    char *rest = format_text("%s", line);
    while (rest) stinti_profile_add_text(&made_up, &words, strsep(&rest, " "));
    return words;
}

static uint32_t add(uint32_t parent, const char *line, int64_t start, int64_t end, int64_t peak) {
    process_record *process = STINTI_APPEND(&made_up.arena, processes_of(&made_up)->list);
    *process = blank_process;
    process->command = split(line);
    process->parent = parent;
    process->start = start;
    process->end = end;
    process->peak_rss = peak;
    return (uint32_t)processes_in(&made_up)->list.count - 1;
}

#endif
