/* The library that `stint record` preloads. It samples as any program with these headers does, and leaves the
 * process's profile in the command's folder. A program that has this version of stint shares its runtime. */
#define STINT_IMPLEMENTATION
#define STINT_QUIET
#include <stint/stacks.h>

#ifdef RECORDS_HEAP
#include <stint/base/shield.h>

#include <stint/heap/feature.h>
#include <stint/heap/operators.h>

#include <stint/base/shield.h>
#endif

#include "../protocol.h"
#include "preload.h"

/* Without the `checkpoint` option they are taken between samples, since a thread would show: at most this
 * often, for at most that share of the time, and also whenever a large peak has risen by a quarter. */
#define CHECKPOINT_GAP (250 * STINTI_MILLISECOND)
enum { CHECKPOINT_SHARE = 200, LARGE_PEAK = 64 << 20 };

static struct {
    const char *folder;
    stinti_lock lock; /* of the part */
    int64_t pid, began;
    bool is_forked, has_regions, has_ended;
    int64_t next_checkpoint, next_peak;
} recorder;

const char *recording_folder(void) { return recorder.folder; }

static void look_for_sharer(void *anchor, uint32_t version, uint32_t is_loud STINTI_UNUSED, void *is_found) {
    *(bool *)is_found |= version == STINTI_ABI_VERSION && anchor != &stinti_this_module;
}

static char *name_part(char path[STINTI_OS_PATH_SIZE]) {
    stinti_buffer out = stinti_buffer_on(path, STINTI_OS_PATH_SIZE, NULL, NULL);
    stinti_put(&out, recorder.folder);
    stinti_put_char(&out, '/');
    stinti_put_integer(&out, recorder.began);
    stinti_put_char(&out, '-');
    stinti_put_integer(&out, recorder.pid);
    stinti_put(&out, PART_SUFFIX);
    stinti_buffer_text(&out);
    return path;
}

typedef struct {
    stinti_ending ending;
    int signal;
    bool is_exit; /* otherwise it may be in a signal handler */
} occasion;

static void write_part(void *context) {
    const occasion *now = context;
    char path[STINTI_OS_PATH_SIZE];
    unsigned permissions;
    /* A daemon outlives the command and its folder. */
    if (stinti_os_look_at(recorder.folder, &permissions) != STINTI_OS_SPECIAL) return;
    stinti_profile profile;
    stinti_profile_init(&profile, &stinti_os_pages);
    if (stinti_runtime()->snapshot(&profile, now->is_exit) && !profile.arena.exhausted) {
        const stinti_delivery delivery = {.profile = &profile, .is_json = true};
        profile.run.ended = now->ending;
        if (now->signal) profile.run.signal = now->signal;
        stinti_replace_file(name_part(path), false, stinti_write_report, &delivery);
    }
    stinti_profile_release(&profile);
}

/* A child of vfork shares these variables, and has another pid. */
static bool is_recording(void) { return recorder.folder && recorder.pid == stinti_os_pid(); }

static void save(occasion now, int64_t patience) {
    int saved = errno;
    if (is_recording() && stinti_lock_take(&recorder.lock, patience)) {
        if (!recorder.has_ended) stinti_do_aside(write_part, &now);
        recorder.has_ended |= now.ending != STINTI_ENDED_RUNNING;
        stinti_lock_release(&recorder.lock);
    }
    errno = saved;
}

void save_last_part(int signal) {
    save((occasion){signal ? STINTI_ENDED_SIGNAL : STINTI_ENDED_EXIT, signal, false}, STINTI_PATIENTLY);
}

void resume_recording(void) {
    if (is_recording()) recorder.has_ended = false;
}

bool is_fresh_child(void) {
    stinti_os_usage usage;
    return recorder.is_forked && !recorder.has_regions && !stinti_os_read_usage(STINT_PROCESS, &usage) &&
           usage.user + usage.system < stinti_runtime()->option(STINTI_OPTION_STACKS);
}

static void save_at_exit(void) { save((occasion){STINTI_ENDED_EXIT, 0, true}, STINTI_PATIENTLY); }

static void save_checkpoint(void) { save((occasion){.ending = STINTI_ENDED_RUNNING}, STINTI_NO_WAITING); }

/* In the sampler's signal handler. */
static bool save_if_due(const stinti_os_usage *usage) {
    int64_t peak = usage->max_resident, start = stinti_os_now(), due = STINTI_PEEK(recorder.next_checkpoint);
    if ((start < due && peak < STINTI_PEEK(recorder.next_peak)) ||
        stinti_runtime()->option(STINTI_OPTION_CHECKPOINT) ||
        !STINTI_SWAP_IF(recorder.next_checkpoint, due, INT64_MAX))
        return false;
    STINTI_POKE(recorder.next_peak, stinti_max(LARGE_PEAK, peak + peak / 4));
    int64_t before = stinti_os_thread_cpu_time();
    save_checkpoint();
    int64_t gap = stinti_max(CHECKPOINT_GAP, CHECKPOINT_SHARE * (stinti_os_thread_cpu_time() - before));
    STINTI_POKE(recorder.next_checkpoint, start + gap);
    return true;
}

static void begin_part(void) {
    recorder.pid = stinti_os_pid();
    recorder.began = stinti_os_now();
    recorder.next_checkpoint = recorder.began + CHECKPOINT_GAP;
    recorder.next_peak = LARGE_PEAK;
    recorder.lock.owner = 0;
    recorder.has_regions = recorder.has_ended = false;
}

static void begin_child(stinti_thread *thread STINTI_UNUSED) {
    recorder.is_forked = true;
    begin_part();
    /* The thread that takes them was left behind. */
    if (stinti_runtime()->option(STINTI_OPTION_CHECKPOINT)) stinti_runtime()->wake_to_record(false);
}

static void note_region(void) { recorder.has_regions = true; }

#ifdef RECORDS_HEAP

#ifdef __GLIBC__
/* A program's own <stint/heap.h> takes us for its allocator, and wants this from the same library. */
STINTI_REPLACES("malloc_usable_size", size_t pass_on_usable_size(void *block)) {
    if (stinti_is_spare(block)) return stinti_frame_before(block)->size;
    return block && stinti_has_allocator() ? stinti_allocation.next.usable_size(block) : 0;
}
#endif

static void look_for_counter(void *anchor, uint32_t version, uint32_t is_loud STINTI_UNUSED, void *is_found) {
    *(bool *)is_found |= version == STINTI_ABI_VERSION && anchor != &stinti_this_module &&
                         stinti_module_base(anchor) == stinti_module_base(dlsym(RTLD_DEFAULT, "malloc"));
}

/* Where the program has this version's <stint/heap.h>, that counts, and ours only hands its calls on. */
static void add_heap(void) {
    bool program_counts = false;
    stinti_os_each_anchor(look_for_counter, &program_counts);
    if (!program_counts) {
        stinti_add_linked_heap();
    } else if (stinti_has_allocator()) {
        stinti_allocation.obstacle = "the program counts it";
        stinti_user.is_busy = false;
        stinti_user.fast = NULL;
    }
}

#else

static void add_heap(void) {}

#endif

/* AddressSanitizer otherwise refuses to run behind a preloaded library. */
EXPORTED const char *sanitizer_options(void) __asm__("__asan_default_options");
const char *sanitizer_options(void) { return "verify_asan_link_order=0"; }

__attribute__((constructor(102))) static void begin_recording(void) {
    const stinti_hooks hooks = {.first_region = note_region,
                                .checkpoint_due = save_checkpoint,
                                .after_fork = begin_child,
                                .exited = save_at_exit};
    int saved = errno;
    const char *folder = adopt_environment();
    if (folder) add_heap();
    const stinti_feature *feature = folder ? stinti_runtime()->add_feature("record", &hooks) : NULL;
    /* Under one `stint record` within another, the first library records. */
    if (feature && feature->hooks.after_fork == begin_child) {
        begin_part();
        recorder.folder = folder;
        bool is_shared = false;
        stinti_os_each_anchor(look_for_sharer, &is_shared);
        stinti_runtime()->wake_to_record(!is_shared);
        STINTI_STORE(stinti_stack_sampling.after_sample, &save_if_due);
        stinti_next_functions.addresses[STINTI_NEXT_SIGACTION] = (uintptr_t)guarded_sigaction;
        stinti_next_functions.addresses[STINTI_NEXT_SIGNAL] = (uintptr_t)guarded_signal;
        watch_exits();
        watch_signals();
    }
    errno = saved;
}
