/* GPTLpr and GPTLpr_file. */
#ifndef STINTI_COMPAT_GPTL_PRINTING_H
#define STINTI_COMPAT_GPTL_PRINTING_H

#include "sections.h"

enum { STINTI_GPTL_PATH_SIZE = 2 * STINTI_OS_PATH_SIZE + 4 };

/* Spells a file's name so that stint reads nothing into it, neither a list nor a % field; GPTL knows
 * only the stream "stderr". A name that is cut off here is still too long to be written. */
STINTI_LOCAL const char *stinti_gptl_path(char *bytes, const char *name) {
    stinti_buffer path = stinti_buffer_on(bytes, STINTI_GPTL_PATH_SIZE, NULL, NULL);
    if (name && !strcmp(name, "stderr")) return name;
    if (name && *name && !strchr(name, '/')) stinti_put(&path, "./");
    for (; name && *name; name++) stinti_put_bytes(&path, *name == '%' ? "%%" : name, *name == '%' ? 2 : 1);
    return stinti_buffer_text(&path);
}

/* As in GPTL, a file that cannot be written is no error: the report goes to stderr. */
STINTI_NEVER_INLINE int stinti_gptl_print_to(const char *call, const char *name) {
    char path[STINTI_GPTL_PATH_SIZE];
    stinti_gptl_state *state = stinti_gptl_ready(call);
    if (!state) return -1;
    stinti_profile profile;
    stinti_profile_init(&profile, &stinti_os_pages);
    bool is_written = !stinti_runtime()->snapshot(&profile, false);
    if (!is_written) {
        stinti_gptl_page page;
        stinti_gptl_table table;
        stinti_gptl_begin_page(&page, &profile.arena);
        stinti_gptl_fill_table(&table, state, &profile.arena);
        stinti_gptl_put_sections(&page, &table, &profile);
        profile.preface = &page.preface;
        is_written =
            !profile.arena.exhausted &&
            (!stinti_runtime()->write_profile(&profile, stinti_gptl_path(path, name), STINTI_AS_ONE_PATH) ||
             !stinti_runtime()->write_profile(&profile, "stderr", STINTI_AS_ONE_PATH));
    }
    stinti_profile_release(&profile);
    return is_written ? 0 : stinti_gptl_fail(call, name, "was not written");
}

STINTI_LOCAL int GPTLpr_file(const char *name) { return stinti_gptl_print_to(__func__, name); }

STINTI_LOCAL int GPTLpr(int number) {
    char name[sizeof "timing.999999"] = "stderr";
    if (number >= 0 && number <= 999999) snprintf(name, sizeof name, "timing.%06d", number);
    return stinti_gptl_print_to(__func__, name);
}

#endif
