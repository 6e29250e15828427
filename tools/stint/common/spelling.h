/* Spells the symbols that a program could not: a C program has no demangler, nor has a signal handler. */
#ifndef STINT_COMMON_SPELLING_H
#define STINT_COMMON_SPELLING_H

#include <stint/profile/profile.h>

/* "_ZN4mesh6refineEi" gives "mesh::refine(int)". Other text comes back as it is, and so does C++ on a machine
 * without a C++ library. NULL without memory. */
const char *spell_symbol(stinti_arena *arena, const char *symbol);

/* Gives a name to each frame that has only a mangled symbol. What spell_symbol leaves, which is Rust's newer
 * mangling and very long C++, takes one run of c++filt, if `may_run_tool`. */
void spell_frames(stinti_profile *profile, bool may_run_tool);

#endif
