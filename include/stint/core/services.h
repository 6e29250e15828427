/* What the runtime does for the inline code. A process has one runtime, however many files and modules were
 * compiled with it, so this table is the only way in: the other copies' variables are never used. */
#ifndef STINTI_CORE_SERVICES_H
#define STINTI_CORE_SERVICES_H

#include "meter.h"
#include "tree.h"

struct stinti_heap_source;
struct stinti_profile;
struct stinti_sources;

/* One for the program, and one for each library and plugin that includes stint. */
typedef struct {
    const struct stinti_services *services; /* first in every version, so that versions can see each other */
    struct stinti_membership *membership;
    stinti_thread **(*thread_slot)(void);
    bool uses_counter;
} stinti_module;

typedef enum { STINTI_START, STINTI_STOP, STINTI_SAMPLE } stinti_action;

/* A component as bundles and the runtime use it, so that its other functions compile only where called. */
typedef struct {
    const char *label, *description;
    stint_kind kind;
    stint_scope scope;
    stint_unit unit;
    int64_t (*record)(void);
    void (*act)(stint_meter *meter, stinti_action action); /* NULL unless it is a custom one */
} stinti_definition;

enum { STINTI_BUNDLE_LIMIT = 16 };

/* What STINT_BUNDLE leaves in each file. */
typedef struct {
    stinti_plan *plan; /* set at first use; the same for the same bundle in every file */
    stinti_module *module;
    const char *name;
    const stinti_definition *const *components;
    uint32_t count;
} stinti_bundle;

/* A STINTI_CALL is a function's, and has been through the filters already. */
typedef enum { STINTI_HERE, STINTI_AT_PLACE, STINTI_ASYNC, STINTI_EVERY, STINTI_CALL } stinti_start_kind;

typedef struct {
    stinti_bundle *bundle;
    const char *label;
    stinti_start_kind kind;
    stint_place place; /* for STINTI_AT_PLACE */
    int64_t every;     /* for STINTI_EVERY, and a STINTI_CALL that is throttled */
} stinti_request;

/* The options, as they bear on <stint/calls.h>. */
typedef struct {
    uint32_t *generation; /* rises whenever they may have changed */
    stinti_bundle *bundle;
    uint32_t wall_slot; /* past the bundle's end if it has no wall_clock */
    bool is_timer, throttles;
} stinti_call_rules;

/* How a destination is read. The `output` option's paths get no rank where the profile is the whole job's. */
enum { STINTI_AS_A_LIST = 0, STINTI_AS_ONE_PATH = 1, STINTI_FOR_WHOLE_JOB = 2 };

typedef struct stinti_services {
    /* Files and modules. A `loud` file was compiled without STINT_QUIET. */
    void (*admit)(stinti_module *module, bool is_loud);
    void (*add_file)(stinti_module *module, bool is_loud);
    void (*remove_file)(stinti_module *module);
    void (*announce)(stinti_module *module, const stinti_definition *component);
    stinti_thread *(*attach)(stinti_module *module); /* the calling thread; NULL without memory */

    /* Regions. `open` leaves it to the caller to stamp a lap that is to be measured; the others take the
     * bundle's meters. `close` and `stop` say whether there was such a lap to end. */
    stinti_lap (*open)(stinti_bundle *bundle, const char *label);
    bool (*close)(stinti_module *module, stinti_lap lap, int64_t started, int64_t now);
    void (*spill)(stinti_thread *thread, stinti_track *track, int64_t lap);
    void (*start)(const stinti_request *request, stinti_lap *lap, stint_meter *meters);
    void (*stop)(stinti_bundle *bundle, stinti_lap *lap, stint_meter *meters);
    void (*sample)(stinti_bundle *bundle, const stinti_lap *lap, stint_meter *meters);
    void (*begin)(stinti_thread *thread, const char *label);
    void (*end)(stinti_thread *thread, const char *label);
    void (*sample_all)(stinti_thread *thread);
    void (*sample_if_due)(stinti_thread *thread, double seconds);
    stint_place (*here)(void);             /* safe inside malloc */
    stinti_bundle *(*chosen_bundle)(void); /* of the `components` option; NULL without memory */

    /* Functions. The filters match a function by its label or its bare name. */
    bool (*call_rules)(stinti_call_rules *rules); /* false without memory */
    bool (*excludes_function)(const char *label, const char *name);
    bool (*is_own_work)(bool is_called_by_program);        /* in a component, or on the background thread */
    void *(*allocate)(stinti_thread *thread, size_t size); /* zeroed, until the thread leaves or forks */
    void (*abandon)(stinti_thread *thread, const stinti_node *open_node);

    /* The sources of the built-in components. Each has its own numbers for `which`. */
    int64_t (*ticks)(stinti_module *module);
    double (*tick_length)(int64_t ticks); /* in nanoseconds, and good enough for that many */
    int64_t (*read_usage)(int which);
    int64_t (*read_memory)(int which);
    int64_t (*read_io)(int which);
    int64_t (*read_event)(int which);
    int64_t (*read_heap)(int which);
    void (*watch_resident)(stint_meter *meter, stinti_action action);
    void (*watch_heap)(stint_meter *meter, stinti_action action);
    void (*count_heap)(const struct stinti_heap_source *source);
    struct stinti_sources *(*sources)(bool create); /* the calling thread's, or NULL */

    /* Options and reports. */
    int (*set)(const char *option, const char *value);
    void (*warn)(const char *before, const char *subject, const char *after); /* each text once */
    void (*mark)(void);
    int (*write)(const char *destination);
    /* Fills an empty profile, or says that stint is off. If it fails, the profile's arena is exhausted. */
    bool (*snapshot)(struct stinti_profile *profile, bool is_last);
    int (*write_profile)(struct stinti_profile *profile, const char *destination, unsigned naming);
    void (*waive_report)(void); /* at exit */

    /* For <gptl.h>. */
    void **guest_state;
    void (*wake)(void); /* measures from now on, but reports at exit only if something else wants that */
    stinti_node *(*newest_node)(stinti_thread *thread);
    int64_t (*sum_in_node)(stinti_node *node, const char *component); /* of finished laps, in its own unit */
} stinti_services;

#endif
