/* Names the files of a run, and writes its report to each. */
#include "outputs.h"

#include "../common/message.h"
#include "../common/output.h"
#include "../export/formats.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

bool add_output(output_list *outputs, const char *subcommand, const char *pattern) {
    if (outputs->count == MOST_OUTPUTS) {
        complain_of_usage(subcommand, "-o can be given at most %d times", MOST_OUTPUTS);
        return false;
    }
    outputs->patterns[outputs->count++] = pattern;
    return true;
}

static void expand_path(stinti_buffer *out, const char *pattern, int64_t pid, unsigned repeat) {
    char text[256] = "";
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || !at[1] || !strchr("ph%", at[1])) {
            stinti_put_char(out, *at);
        } else if (*++at == 'p') {
            snprintf(text, sizeof text, repeat ? "%" PRId64 "-%u" : "%" PRId64, pid, repeat);
            stinti_put(out, text);
        } else {
            stinti_put(out, *at == 'h' && !gethostname(text, sizeof text - 1) ? text : "%");
        }
    }
}

/* A long build reuses pids, and must not lose the earlier profile. */
const char *choose_path(char path[PATH_MAX + 2], const char *pattern, int64_t pid) {
    char previous[PATH_MAX + 2] = "";
    for (unsigned repeat = 0;; repeat++) {
        stinti_buffer out = stinti_buffer_on(path, PATH_MAX + 2, NULL, NULL);
        expand_path(&out, pattern, pid, repeat);
        if (access(stinti_buffer_text(&out), F_OK) || !strcmp(path, previous)) return path;
        memcpy(previous, path, out.size + 1);
    }
}

bool can_write_outputs(const output_list *outputs) {
    char path[PATH_MAX + 2];
    for (size_t i = 0; i < outputs->count; i++)
        if (!can_write_output(choose_path(path, outputs->patterns[i], getpid()))) return false;
    return true;
}

static bool write_report(const char *pattern, const stinti_profile *profile, text_writer *put_text) {
    static output_file file;
    char path[PATH_MAX + 2];
    if (!open_output(&file, choose_path(path, pattern, profile->run.pid))) return false;
    output_format format = format_of_path(pattern);
    bool is_text = format == FORMAT_TEXT || format == NO_FORMAT;
    if (is_text) put_text(&file.buffer, profile);
    if (is_text || put_in_format(&file.buffer, format, profile, STINTI_NO_COMPONENT, NULL))
        return close_output(&file);
    abandon_output(&file);
    return false;
}

/* A failed stderr is no failure: the command would have had the same status without us. */
bool write_reports(const output_list *outputs, const stinti_profile *profile, text_writer *put_text) {
    bool lost = false, shown = false;
    for (size_t i = 0; i < outputs->count; i++) {
        bool written = write_report(outputs->patterns[i], profile, put_text);
        shown |= is_standard_error(outputs->patterns[i]);
        lost |= !written && !is_standard_error(outputs->patterns[i]);
    }
    if (lost && !shown) write_report("stderr", profile, put_text);
    return !lost;
}

bool is_output_descriptor(const output_list *outputs, int descriptor) {
    struct stat held, named;
    if (fstat(descriptor, &held)) return false;
    for (size_t i = 0; i < outputs->count; i++) {
        const char *path = outputs->patterns[i];
        if (descriptor == STDOUT_FILENO && is_standard_output(path)) return true;
        if (!stat(path, &named) && named.st_dev == held.st_dev && named.st_ino == held.st_ino) return true;
    }
    return false;
}
