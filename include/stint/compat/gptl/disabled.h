/* GPTL's calls under STINT_DISABLE: orders succeed, and questions fail, since there is no true answer. */
#ifndef STINTI_COMPAT_GPTL_DISABLED_H
#define STINTI_COMPAT_GPTL_DISABLED_H

#include "../../base/compiler.h"

STINTI_INLINE int stinti_gptl_give(int result, ...) { return result; }

#define GPTLsetoption(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLsetutr(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLinitialize() stinti_gptl_give(0)
#define GPTLfinalize() stinti_gptl_give(0)
#define GPTLenable() stinti_gptl_give(0)
#define GPTLdisable() stinti_gptl_give(0)
#define GPTLstart(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLstop(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLinit_handle(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLstart_handle(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLstop_handle(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLstartstop_val(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLreset() stinti_gptl_give(0)
#define GPTLreset_timer(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLpr(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLpr_file(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLprint_memusage(...) stinti_gptl_give(0, __VA_ARGS__)
#define GPTLnum_errors() stinti_gptl_give(0)
#define GPTLnum_warn() stinti_gptl_give(0)

#define GPTLstamp(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLquery(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLget_wallclock(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLget_wallclock_latest(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLget_count(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLget_threadwork(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLget_nregions(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLget_regionname(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLget_memusage(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLget_procsiz(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLget_eventvalue(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLevent_name_to_code(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTLevent_code_to_name(...) stinti_gptl_give(-1, __VA_ARGS__)
#define GPTL_PAPIlibraryinit() stinti_gptl_give(-1)

#endif
