/* What the tests of `stint run` share. STINT and WORKLOAD are the paths of the two programs. */
#ifndef STINT_TESTS_RUN_WATCHED_H
#define STINT_TESTS_RUN_WATCHED_H

#include "processes/processes.h"
#include "support.h"

#define MIB(count) ((int64_t)(count)*STINTI_MIB)

/* For a shell command, since the path may have spaces. */
#define QUOTED_STINT "\"" STINT "\""

/* Runs `stint run` with these words, which must succeed, and gives what it saw. Its text is in `report`. */
#define WATCH(...) watched(RUN(STINT, "run", "-o", "p.json", "-o", "stderr", __VA_ARGS__))
extern const char *report;
const struct stinti_processes *watched(outcome run);

const struct stinti_processes *load_processes(const char *path);
/* The one process that has this word in its command line. */
const process_record *process_with(const struct stinti_processes *processes, const char *word);
size_t count_named(const struct stinti_processes *processes, const char *name);
/* Makes ./workload, for shell commands. */
void link_workload(void);
/* Makes ./cc1, which is traced by default because of its name. */
void copy_as_compiler(const char *workload);

#endif
