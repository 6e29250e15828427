/* Opens a profile file, and says what is wrong with it. */
#include "read.h"

#include "../common/message.h"
#include "../common/pages.h"
#include "parse.h"
#include "sections.h"

#include <errno.h>
#include <inttypes.h>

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
    }
    json_release(&json);
    if (!piped) fclose(file);
    return !json.failed;
}
