/* Opens a profile file, and says what is wrong with it. */
#include "read.h"

#include "../common/message.h"
#include "../common/pages.h"
#include "../common/spelling.h"
#include "parse.h"
#include "sections.h"

#include <stint/format/stacks.h>

#include <errno.h>
#include <inttypes.h>

static void spell_frames(stinti_profile *profile) {
    stinti_stacks *stacks = stinti_find_stacks(profile);
    for (size_t i = 0; stacks && i < stacks->frames.count; i++) {
        stinti_stacks_frame *frame = &stacks->frames.items[i];
        const char *name = frame->name ? NULL : spell_symbol(&profile->arena, frame->symbol);
        if (name && strcmp(name, frame->symbol) != 0) frame->name = name;
    }
}

bool read_profile(const char *path, stinti_profile *into) {
    bool piped = !strcmp(path, "-");
    stinti_profile_init(into, &system_pages);
    FILE *file = piped ? stdin : fopen(path, "re");
    if (!file) {
        complain("cannot read %s: %s", path, strerror(errno));
        return false;
    }
    const char *name = piped ? "standard input" : path;
    json_reader json;
    json_from_file(&json, file);
    if (!parse_profile(&json, into, known_sections)) {
        if (ferror(file))
            complain("cannot read %s: %s", name, json.error);
        else
            complain("%s:%" PRIu64 ":%" PRIu64 ": %s", name, json.place.line, json.place.column, json.error);
        stinti_profile_release(into);
    } else {
        spell_frames(into);
    }
    json_release(&json);
    if (!piped) fclose(file);
    return !json.failed;
}
