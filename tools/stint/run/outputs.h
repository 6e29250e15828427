/* The -o options of a subcommand that runs a command: where the report on it goes. */
#ifndef STINT_RUN_OUTPUTS_H
#define STINT_RUN_OUTPUTS_H

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

#include <limits.h>

enum { MOST_OUTPUTS = 8 };

/* Begins as all zeroes. In a pattern, %p is the profile's pid, %h the host and %% a percent sign. */
typedef struct {
    const char *patterns[MOST_OUTPUTS];
    size_t count;
} output_list;

typedef void text_writer(stinti_buffer *out, const stinti_profile *profile);

/* These three give false after a message. */
bool add_output(output_list *outputs, const char *subcommand, const char *pattern);
/* To ask before the command runs. */
bool can_write_outputs(const output_list *outputs);
/* A name that picks no other format gets `put_text`. A file that fails after all is replaced by stderr. */
bool write_reports(const output_list *outputs, const stinti_profile *profile, text_writer *put_text);

/* The name that a pattern gets now. With %p it is not that of an earlier run's file. */
const char *choose_path(char path[PATH_MAX + 2], const char *pattern, int64_t pid);

/* Whether an output goes through this descriptor, as "stdout" and "/dev/fd/3" do. */
bool is_output_descriptor(const output_list *outputs, int descriptor);

#endif
