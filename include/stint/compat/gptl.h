/* GPTL's C interface on stint's regions. A program written for GPTL builds with
 *
 *     cc -Iinclude/stint/compat app.c
 *
 * It prints nothing unless it asks to, includes <stint/stint.h> or is run with STINT_OUTPUT set.
 * docs/migrating.md lists what differs from GPTL.
 *
 * SPDX-License-Identifier: MIT */
#ifndef STINTI_COMPAT_GPTL_H
#define STINTI_COMPAT_GPTL_H

/* The program's choice of warnings is for its own code. */
#if defined(__INCLUDE_LEVEL__) && __INCLUDE_LEVEL__ && !defined(STINTI_SHOW_WARNINGS)
#pragma GCC system_header
#endif

#include "../core/mode.h"
#include "gptl/constants.h"

#ifndef STINTI_DISABLED
#include "gptl/quiet.h"
#endif

#include "../base/shield.h"

#ifdef STINTI_DISABLED
#include "gptl/disabled.h"
#else
#include "gptl/lifecycle.h"
#include "gptl/printing.h"
#include "gptl/queries.h"
#include "gptl/timers.h"
#endif

#include "../base/shield.h"

#endif
