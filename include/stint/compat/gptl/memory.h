/* GPTL's questions and lines about memory. */
#ifndef STINTI_COMPAT_GPTL_MEMORY_H
#define STINTI_COMPAT_GPTL_MEMORY_H

#include "state.h"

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
    char message[sizeof bytes + 80];
    snprintf(message, sizeof message, "%s %s RSS grew to %8.2f MB\n", when, stinti_buffer_text(&label),
             (double)resident / STINTI_MIB);
    stinti_runtime()->write_stderr(message);
}

#endif
