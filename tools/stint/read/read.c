/* Opens a profile file, and says what is wrong with it. */
#include "read.h"

#include "../common/message.h"
#include "../common/pages.h"
#include "../common/spelling.h"
#include "parse.h"
#include "sections.h"

#include <errno.h>
#include <inttypes.h>

bool read_open_profile(FILE *file, const char *name, stinti_profile *into, char error[READ_ERROR_ROOM]) {
    json_reader json;
    stinti_profile_init(into, &system_pages);
    json_from_file(&json, file);
    bool parsed = parse_profile(&json, into, known_sections);
    json_release(&json);
    if (parsed) {
        spell_frames(into, true);
        return true;
    }
    if (ferror(file))
        snprintf(error, READ_ERROR_ROOM, "cannot read %s: %s", name, json.error);
    else
        snprintf(error, READ_ERROR_ROOM, "%s:%" PRIu64 ":%" PRIu64 ": %s", name, json.place.line,
                 json.place.column, json.error);
    stinti_profile_release(into);
    return false;
}

bool read_profile(const char *path, stinti_profile *into) {
    bool piped = !strcmp(path, "-");
    stinti_profile_init(into, &system_pages);
    FILE *file = piped ? stdin : fopen(path, "re");
    if (!file) {
        complain("cannot read %s: %s", path, strerror(errno));
        return false;
    }
    char error[READ_ERROR_ROOM];
    bool parsed = read_open_profile(file, piped ? "standard input" : path, into, error);
    if (!parsed) complain("%s", error);
    if (!piped) fclose(file);
    return parsed;
}
