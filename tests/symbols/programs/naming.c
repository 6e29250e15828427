/* All that a signal handler would do to name an address. The test looks at what this imports. */
#include "../../../include/stint/symbols/lookup.h"

const char *name_of(stinti_arena *arena, const char *path, stinti_bytes build_id, uint64_t address);

const char *name_of(stinti_arena *arena, const char *path, stinti_bytes build_id, uint64_t address) {
    stinti_module_names names;
    stinti_open_names(&names, arena, path, build_id);
    const char *symbol = stinti_name_address(&names, arena, address).symbol;
    stinti_close_names(&names);
    return symbol;
}
