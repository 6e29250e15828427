/* Who this process is: its command, its rank, and whether it is a forked child. */
#ifndef STINTI_RUNTIME_IDENTITY_H
#define STINTI_RUNTIME_IDENTITY_H

#include "options.h"

static struct {
    int64_t pid, rank;
    bool is_forked;
    bool is_second_version; /* another version of stint was loaded first, and has the plain file names */
    const char *command;    /* each argument ends in a NUL */
    size_t command_size;
} stinti_identity STINTI_UNUSED = {0, STINT_UNAVAILABLE, false, false, NULL, 0};

/* Early, before the program can change its title or its environment. */
STINTI_LOCAL void stinti_learn_identity(void) {
    static const char launchers[] =
        "OMPI_COMM_WORLD_RANK\0PMIX_RANK\0PMI_RANK\0MV2_COMM_WORLD_RANK\0PALS_RANKID\0SLURM_PROCID\0";
    STINTI_EACH_ITEM (variable, launchers) {
        const char *text = stinti_identity.rank == STINT_UNAVAILABLE ? stinti_environment(variable) : NULL;
        if (text) stinti_identity.rank = stinti_read_amount(stinti_trim(text, strlen(text)), stinti_counts);
    }
    char bytes[4096];
    stinti_buffer command = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_os_put_command(&command);
    if (command.size == command.capacity) memcpy(bytes + command.size - 4, "...", 4);
    stinti_identity.command = stinti_copy_text(&stinti_lasting, bytes, command.size);
    stinti_identity.command_size = stinti_identity.command ? command.size : 0;
}

STINTI_LOCAL void stinti_describe_identity(stinti_profile *profile) {
    char bytes[256];
    stinti_buffer host = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_os_put_host(&host);
    profile->run.host = host.size ? stinti_profile_text(profile, stinti_buffer_text(&host)) : NULL;
    profile->run.pid = stinti_os_pid();
    profile->run.rank = stinti_identity.rank;
    profile->run.processes = 1;
    for (size_t at = 0; at < stinti_identity.command_size; at += strlen(stinti_identity.command + at) + 1)
        stinti_profile_add_text(profile, &profile->run.command, stinti_identity.command + at);
}

#endif
