/* What a GPTL program asks to have printed: stint's report, and GPTL's lines about memory. */
#ifndef STINTI_COMPAT_GPTL_PRINTING_H
#define STINTI_COMPAT_GPTL_PRINTING_H

#include "state.h"

enum { STINTI_GPTL_PATH_SIZE = 2 * STINTI_OS_PATH_SIZE + 4 };

/* Spells a file's name so that stint reads nothing into it, neither a stream nor a % field. A name that is
 * cut off here is still too long to be written. */
STINTI_LOCAL const char *stinti_gptl_path(char *bytes, const char *name) {
    stinti_buffer path = stinti_buffer_on(bytes, STINTI_GPTL_PATH_SIZE, NULL, NULL);
    if (name && *name && !strchr(name, '/')) stinti_put(&path, "./");
    for (; name && *name; name++) stinti_put_bytes(&path, *name == '%' ? "%%" : name, *name == '%' ? 2 : 1);
    return stinti_buffer_text(&path);
}

/* As in GPTL, a file that cannot be written is no error: the report goes to stderr. */
STINTI_LOCAL int GPTLpr_file(const char *name) {
    char path[STINTI_GPTL_PATH_SIZE];
    if (!stinti_gptl_ready(__func__)) return -1;
    if (!stinti_runtime()->write_profile(NULL, stinti_gptl_path(path, name), STINTI_AS_ONE_PATH)) return 0;
    return stinti_runtime()->write("stderr") ? stinti_gptl_fail(__func__, name, "was not written") : 0;
}

STINTI_LOCAL int GPTLpr(int number) {
    char name[sizeof "timing.999999"];
    if (!stinti_gptl_ready(__func__)) return -1;
    if (number < 0 || number > 999999)
        return stinti_runtime()->write("stderr") ? stinti_gptl_fail(__func__, "stderr", "was not written")
                                                 : 0;
    snprintf(name, sizeof name, "timing.%06d", number);
    return GPTLpr_file(name);
}

STINTI_LOCAL int stinti_gptl_size(const char *call, int64_t bytes, float *mebibytes) {
    if (bytes == STINT_UNAVAILABLE)
        return stinti_gptl_fail(call, NULL, "the size of the process cannot be read");
    if (mebibytes) *mebibytes = (float)((double)bytes / STINTI_MIB);
    return 0;
}

STINTI_LOCAL int GPTLget_memusage(float *resident) {
    return stinti_gptl_size(__func__, stint_page_rss.record(), resident);
}

STINTI_LOCAL int GPTLget_procsiz(float *mapped, float *resident) {
    return stinti_gptl_size(__func__, stint_virtual_memory.record(), mapped) ? -1
                                                                             : GPTLget_memusage(resident);
}

STINTI_LOCAL int GPTLprint_memusage(const char *tag) {
    float resident = 0;
    if (GPTLget_memusage(&resident)) return -1;
    printf("GPTLprint_memusage: %s rss=%f MB\n", tag ? tag : "", (double)resident);
    return 0;
}

/* For GPTLdopr_memusage. */
STINTI_NEVER_INLINE void stinti_gptl_check_growth(stinti_gptl_state *state, const char *when,
                                                  const char *name) {
    char bytes[4 * STINTI_GPTL_NAME_LIMIT + 1];
    stinti_buffer label = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    if (stinti_gptl_is_off(state)) return;
    int64_t resident = stint_page_rss.record(), last = STINTI_LOAD(state->last_alert);
    if ((double)resident <= (double)last * (1 + state->growth / 100.0) ||
        !STINTI_SWAP_IF(state->last_alert, last, resident))
        return;
    stinti_put_label(&label, name);
    fprintf(stderr, "%s %s RSS grew to %8.2f MB\n", when, stinti_buffer_text(&label),
            (double)resident / STINTI_MIB);
}

#endif
