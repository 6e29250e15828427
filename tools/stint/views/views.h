/* The text views: the library's, and those that only the command has. */
#ifndef STINT_VIEWS_VIEWS_H
#define STINT_VIEWS_VIEWS_H

#include <stint/format/text.h>
#include <stint/profile/stacks.h>

typedef struct {
    unsigned views;
    const char *component; /* that rows are weighed by; NULL for the usual one */
    bool sorted;           /* by it, instead of in the order in which they were first seen */
    stinti_text_options text;
} view_options;

/* Gives false, after saying so, if memory ran out. */
bool put_views(stinti_buffer *out, const stinti_profile *profile, const view_options *options);

/* The default view of a recording. Gives false if memory ran out. */
bool put_screen(stinti_buffer *out, const stinti_profile *profile, stinti_text_options options);
/* Only a recording has one. */
void put_opening(stinti_report *report);
void put_answers(stinti_report *report, const stinti_stacks *stacks);
void put_callgraph(stinti_report *report);

/* `is_chosen` says that the user named the report's component, and wants no other. */
void put_each_thread(stinti_report *report, bool is_chosen);
/* False if the profile has no threads of a recording. */
bool put_thread_times(stinti_report *report);
void put_windows(stinti_report *report, bool chosen);

#endif
