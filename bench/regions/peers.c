/* The same work under the other profilers that CMake was told of, each in its fastest setting. */
#include "cases.h"

#ifdef WITH_GPTL
#include <gptl.h>

static void gptl_by_handle(size_t laps) {
    static int handle;
    while (laps--) {
        GPTLstart_handle("handle", &handle);
        GPTLstop_handle("handle", &handle);
    }
}

static void gptl_by_name(size_t laps) {
    while (laps--) {
        GPTLstart("name");
        GPTLstop("name");
    }
}

static void gptl_siblings(size_t laps) {
    while (laps--) {
        GPTLstart(numbered_labels[laps % FEW_SIBLINGS]);
        GPTLstop(numbered_labels[laps % FEW_SIBLINGS]);
    }
}
#endif

#ifdef WITH_CALIPER
#include <caliper/cali-manager.h>
#include <caliper/cali.h>

static void caliper_region(size_t laps) {
    while (laps--) {
        cali_begin_region("region");
        cali_end_region("region");
    }
}

static void caliper_siblings(size_t laps) {
    while (laps--) {
        cali_begin_region(numbered_labels[laps % FEW_SIBLINGS]);
        cali_end_region(numbered_labels[laps % FEW_SIBLINGS]);
    }
}
#endif

const bench_case *peer_cases(void) {
    static const bench_case cases[] = {
#ifdef WITH_GPTL
        {"GPTL, nanotime, by handle", gptl_by_handle, two_counter_reads, 0, 24000, 0, NULL},
        {"  by name", gptl_by_name, two_counter_reads, 0, 24000, 0, NULL},
        {"  1,000 siblings", gptl_siblings, two_counter_reads, 0, 4000, 0, NULL},
#endif
#ifdef WITH_CALIPER
        {"Caliper, runtime-report", caliper_region, two_counter_reads, 0, 4000, 0, NULL},
        {"  1,000 siblings", caliper_siblings, two_counter_reads, 0, 2000, 0, NULL},
#endif
#ifdef WITH_TRACY
        {"Tracy, without a viewer", tracy_zone, two_counter_reads, 0, 4000, 0, NULL},
        {"  1,000 siblings", tracy_siblings, two_counter_reads, 0, 2000, 0, NULL},
#endif
        {NULL, NULL, NULL, 0, 0, 0, NULL}};
#ifdef WITH_GPTL
    GPTLsetutr(GPTLnanotime);
    GPTLinitialize();
#endif
#ifdef WITH_CALIPER
    static cali_ConfigManager manager;
    cali_ConfigManager_new(&manager);
    cali_ConfigManager_add(&manager, "runtime-report(output=/dev/null)");
    cali_ConfigManager_start(&manager);
#endif
    return cases;
}
