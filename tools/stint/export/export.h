/* A profile in the formats of other tools. */
#ifndef STINT_EXPORT_EXPORT_H
#define STINT_EXPORT_EXPORT_H

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

/* `component` is the one that the user chose, or STINTI_NO_COMPONENT for wall_clock or else the first that
 * was measured. It is the one that .folded holds, that .pprof opens with, and that a .csv has first if it was
 * chosen. Each gives false, after printing why, when the profile has nothing that its format could hold. */
bool write_csv(stinti_buffer *out, const stinti_profile *profile, uint32_t component);
bool write_folded(stinti_buffer *out, const stinti_profile *profile, uint32_t component);
bool write_pprof(stinti_buffer *out, const stinti_profile *profile, uint32_t component);
bool write_trace(stinti_buffer *out, const stinti_profile *profile, uint32_t component);

/* Whether a trace of the profile would be a layout of this component's totals. */
bool can_lay_out(const stinti_profile *profile, uint32_t component);

#endif
