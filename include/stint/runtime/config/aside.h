/* Work that must not show in the program, wherever that calls for it. */
#ifndef STINTI_RUNTIME_CONFIG_ASIDE_H
#define STINTI_RUNTIME_CONFIG_ASIDE_H

#include "../../base/float_state.h"
#include "../../os/os.h"

/* Big work leaves the program's stack, which may be small, and its floating-point flags alone. */
STINTI_NEVER_INLINE void stinti_do_aside(void (*work)(void *), void *context) {
    stinti_float_state saved = stinti_save_float_state();
    stinti_os_call_on_own_stack(work, context);
    stinti_restore_float_state(saved);
}

#endif
