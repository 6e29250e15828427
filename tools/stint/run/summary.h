/* The report of `stint run`. */
#ifndef STINT_RUN_SUMMARY_H
#define STINT_RUN_SUMMARY_H

#include "watch.h"

void put_run_report(stinti_buffer *out, const stinti_profile *profile, const watch_result *result);

#endif
