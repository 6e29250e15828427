#include "lines.h"

#include "../common/message.h"
#include "../common/spelling.h"

#include <stint/symbols/files.h>
#include <stint/symbols/table.h>

#include <inttypes.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>

extern char **environ;

static bool has_lines(const stinti_elf *elf) {
    return stinti_elf_section_named(elf, ".debug_line").size ||
           stinti_elf_section_named(elf, ".zdebug_line").size;
}

/* Puts the path of the file that has this build's lines into `found`. */
static lines_result find_file(const char *path, stinti_bytes build_id, char found[STINTI_OS_PATH_SIZE]) {
    stinti_elf elf;
    stinti_file_status status = stinti_open_build(path, build_id, &elf);
    if (has_lines(&elf))
        snprintf(found, STINTI_OS_PATH_SIZE, "%s", path);
    else {
        stinti_elf debug = stinti_open_debug_file(path, &elf, build_id, found);
        if (!has_lines(&debug)) *found = '\0';
        stinti_close_elf(&debug);
    }
    stinti_close_elf(&elf);
    if (*found) return LINES_FOUND;
    if (status == STINTI_FILE_FOUND || stinti_is_vdso(path)) return LINES_NO_DEBUG_INFORMATION;
    complain("no lines for %s: %s", path,
             status == STINTI_FILE_CHANGED
                 ? "it has been rebuilt since the profile was taken (its build id differs)"
                 : "it is missing, unreadable or not an ELF file");
    return LINES_WRONG_FILE;
}

/* Files, not pipes, so that neither side waits for the other. Gives 0, an errno value, or -1 if it fails. */
static int run_addr2line(const char *file, FILE *input, FILE *output) {
    char option[STINTI_OS_PATH_SIZE + sizeof "--exe="];
    snprintf(option, sizeof option, "--exe=%s", file);
    char *words[] = {"addr2line", "--addresses", "--functions", "--inlines", option, NULL};
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions), status;
    if (error) return error;
    pid_t child;
    error = posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    if (!error) error = posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    if (!error) error = posix_spawnp(&child, words[0], &actions, NULL, words, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error) return error;
    while (waitpid(child, &status, 0) < 0)
        if (errno != EINTR) return errno == ECHILD ? 0 : errno; /* SIGCHLD is ignored; the output will tell */
    return status ? -1 : 0;
}

/* `place` is "FILE:LINE", perhaps with " (discriminator N)". Unknown parts are question marks. */
static bool add_frame(stinti_arena *arena, source_frames *frames, char *function, char *place) {
    char *colon = strrchr(place, ':');
    if (!colon) return false;
    source_frame frame = {.line = (uint32_t)strtoul(colon + 1, NULL, 10)};
    /* Without debug information it guesses the symbol before the address, which may be another function. */
    if (!frame.line && !frames->count && (colon[1] == '?' || colon == place || *place == '?')) return true;
    function[stinti_length_of_function(function)] = '\0';
    if (*function != '?') frame.function = spell_symbol(arena, function);
    if (*place != '?') frame.file = stinti_copy_text(arena, place, (size_t)(colon - place));
    source_frame *added = STINTI_APPEND(arena, *frames);
    if (added) *added = frame;
    return !arena->exhausted;
}

static bool read_line(FILE *from, char **line, size_t *capacity) {
    ssize_t length = getline(line, capacity, from);
    if (length > 0) (*line)[length - 1] = '\0';
    return length > 0;
}

/* Each address is repeated, and then each of its frames has two lines. */
static bool read_frames(stinti_arena *arena, FILE *output, const uint64_t *addresses, size_t count,
                        source_frames *frames) {
    char *first = NULL, *second = NULL;
    size_t first_capacity = 0, second_capacity = 0, seen = 0;
    bool is_sound = !fseek(output, 0, SEEK_SET);
    while (is_sound && read_line(output, &first, &first_capacity)) {
        if (!strncmp(first, "0x", 2))
            is_sound = seen < count && strtoull(first, NULL, 16) == addresses[seen++];
        else
            is_sound = seen && read_line(output, &second, &second_capacity) &&
                       add_frame(arena, &frames[seen - 1], first, second);
    }
    free(first);
    free(second);
    return is_sound && seen == count;
}

lines_result find_lines(stinti_arena *arena, const char *path, stinti_bytes build_id,
                        const uint64_t *addresses, size_t count, source_frames *frames) {
    char file[STINTI_OS_PATH_SIZE];
    memset(frames, 0, count * sizeof *frames);
    lines_result result = find_file(path, build_id, file);
    if (result != LINES_FOUND) return result;
    FILE *input = tmpfile(), *output = input ? tmpfile() : NULL;
    for (size_t i = 0; output && i < count; i++) fprintf(input, "%" PRIx64 "\n", addresses[i]);
    bool is_written = output && !fflush(input) && !ferror(input) && !fseek(input, 0, SEEK_SET);
    int error = is_written ? run_addr2line(file, input, output) : errno;
    if (is_written && error == ENOENT) {
        complain("no lines: they need addr2line, from the package binutils, and it is not on the PATH");
        result = LINES_NO_ADDR2LINE;
    } else if (!is_written || error || !read_frames(arena, output, addresses, count, frames)) {
        complain("no lines for %s: %s: %s", path, is_written ? "addr2line" : "a temporary file",
                 error > 0          ? strerror(error)
                 : error            ? "it failed"
                 : arena->exhausted ? strerror(ENOMEM)
                                    : "its answer is not understood");
        memset(frames, 0, count * sizeof *frames);
        result = LINES_FAILED;
    }
    if (input) fclose(input);
    if (output) fclose(output);
    return result;
}
