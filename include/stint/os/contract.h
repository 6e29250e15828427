/* Everything that stint asks of the operating system. A back end defines each function declared here.
 *
 * A function that gives an int gives 0 or an errno value; ENOSYS means that the system has no such thing.
 * None changes errno, acts on a thread's cancellation, or calls malloc, and all are safe in a signal handler,
 * except those under "Start-up and threads". */
#ifndef STINTI_OS_CONTRACT_H
#define STINTI_OS_CONTRACT_H

#include "../base/buffer.h"
#include "../base/quantity.h"
#include "platform.h"

#include <errno.h>

/* Memory */

STINTI_LOCAL void *stinti_os_map(size_t size); /* zeroed, or NULL */
STINTI_LOCAL void stinti_os_unmap(void *memory, size_t size);

/* Time, in nanoseconds */

STINTI_LOCAL int64_t stinti_os_now(void);
STINTI_LOCAL int64_t stinti_os_thread_cpu_time(void);
STINTI_LOCAL bool stinti_os_counter_is_readable(void);
STINTI_LOCAL int stinti_os_ask_about_counter(bool *is_trusted);

/* Readings. Sizes are bytes. */

typedef struct {
    int64_t user, system, minor_faults, major_faults, voluntary_switches, involuntary_switches;
    int64_t max_resident; /* may be inherited from the program that started this one */
} stinti_os_usage;

typedef struct {
    int64_t resident, mapped;
} stinti_os_sizes;

typedef struct {
    int64_t peak, resident, anonymous, file_backed, shared;
} stinti_os_residency;

typedef struct {
    int64_t read_chars, written_chars, read_bytes, written_bytes;
} stinti_os_io;

STINTI_INLINE int stinti_os_read_usage(stint_scope scope, stinti_os_usage *usage);
STINTI_INLINE int stinti_os_read_sizes(stinti_os_sizes *sizes);
STINTI_LOCAL int stinti_os_read_residency(stinti_os_residency *residency); /* slower than the sizes */
STINTI_LOCAL int stinti_os_read_io(stinti_os_io *io);                      /* of the calling thread */
/* Lowers residency.peak to the resident size. */
STINTI_LOCAL int stinti_os_reset_peak(void);
/* Puts the present peak where the parent process will find it, whatever is reset later. */
STINTI_LOCAL int stinti_os_bequeath_peak(void);

/* Told of the bytes that the back end reads and writes, on the thread that does so. */
static void (*stinti_os_on_io)(int64_t read, int64_t written) STINTI_UNUSED;

/* Event counters of the calling thread */

typedef enum {
    STINTI_OS_CYCLES,
    STINTI_OS_INSTRUCTIONS,
    STINTI_OS_CACHE_MISSES,
    STINTI_OS_BRANCH_MISSES,
    STINTI_OS_TASK_CLOCK,
    STINTI_OS_EVENT_KINDS
} stinti_os_event_kind;

typedef struct {
    uint64_t identity; /* 0 until it is open */
    int descriptor;
} stinti_os_event;

typedef struct {
    uint64_t count, time_enabled, time_running; /* the times differ when the counter is multiplexed */
} stinti_os_event_reading;

STINTI_LOCAL int stinti_os_open_event(stinti_os_event_kind kind, stinti_os_event *event);
STINTI_LOCAL int stinti_os_read_event(const stinti_os_event *event, stinti_os_event_reading *reading);
STINTI_LOCAL void stinti_os_close_event(stinti_os_event *event);

/* Files. Descriptors close on exec, and stay clear of the low numbers that the program expects to get. */

enum { STINTI_OS_PATH_SIZE = 4096 };
typedef enum {
    STINTI_OS_CREATE,  /* a new file; EEXIST if there is one */
    STINTI_OS_UNNAMED, /* a file in this folder that has no name until stinti_os_link gives it one */
    STINTI_OS_APPEND   /* a device, pipe or file that exists */
} stinti_os_opening;
typedef enum { STINTI_OS_MISSING, STINTI_OS_REGULAR, STINTI_OS_LINK, STINTI_OS_SPECIAL } stinti_os_file_kind;

STINTI_LOCAL int stinti_os_open(const char *path, stinti_os_opening opening, int *descriptor);
STINTI_LOCAL int stinti_os_write(int descriptor, const char *bytes, size_t size); /* all; raises no signal */
STINTI_LOCAL int stinti_os_close(int descriptor);
STINTI_LOCAL bool stinti_os_becomes_writable(int descriptor, int seconds);
/* Tells what a descriptor leads to from whatever takes its number later. 0 if it is closed. */
STINTI_LOCAL uint64_t stinti_os_identify(int descriptor);
STINTI_LOCAL void stinti_os_set_permissions(int descriptor, unsigned permissions);
STINTI_LOCAL stinti_os_file_kind stinti_os_look_at(const char *path, unsigned *permissions);
STINTI_LOCAL int stinti_os_read_link(const char *path, char *target, size_t size);
STINTI_LOCAL int stinti_os_link(int descriptor, const char *path);
STINTI_LOCAL int stinti_os_rename(const char *from, const char *to);
STINTI_LOCAL void stinti_os_remove(const char *path);
STINTI_LOCAL int stinti_os_working_folder(char *path, size_t size);

/* The process */

STINTI_LOCAL int64_t stinti_os_pid(void);
STINTI_LOCAL void stinti_os_put_host(stinti_buffer *out);
STINTI_LOCAL void stinti_os_put_command(stinti_buffer *out); /* each argument ends in a NUL */
STINTI_LOCAL bool stinti_os_is_privileged(void);             /* set-uid, set-gid or the like */
STINTI_LOCAL void stinti_os_after_fork(void);                /* forgets the parent, in the child */

/* Signals */

typedef struct {
    uint64_t words[16];
} stinti_os_signal_mask;

/* Holds back every signal that is not a fault of this thread. */
STINTI_LOCAL void stinti_os_hold_signals(stinti_os_signal_mask *previous);
STINTI_LOCAL void stinti_os_restore_signals(const stinti_os_signal_mask *previous);
/* Has `notice` called on each signal that ends a process by default and is not ignored; then what would have
 * happened, happens. `is_fatal` is false where that is a handler of the program's. */
STINTI_LOCAL void stinti_os_notice_signals(void (*notice)(int signal, bool is_fatal));
/* Offers this thread a stack on which to handle the overflow of its own, or withdraws the offer. */
STINTI_LOCAL void stinti_os_offer_signal_stack(void *stack, size_t size);
STINTI_LOCAL bool stinti_os_withdraw_signal_stack(void *stack); /* false while it is in use */
/* For a handler, which cannot know how little is left of the stack that it was given. */
STINTI_LOCAL void stinti_os_call_on_stack(void (*function)(int), int argument, void *stack, size_t size);

/* Sleeps for at most this long. It may return early, and does so soon after a change of `*word` and a wake.
 */
STINTI_LOCAL void stinti_os_wait(uint32_t *word, uint32_t value, int64_t nanoseconds);
STINTI_LOCAL void stinti_os_wake(uint32_t *word);

/* Start-up and threads */

/* Visits what STINTI_OS_ANCHOR marked, in every module that is loaded. */
typedef void (*stinti_os_anchor_visitor)(void *anchor, uint32_t version, uint32_t flags, void *context);
STINTI_LOCAL void stinti_os_each_anchor(stinti_os_anchor_visitor visit, void *context);
/* Keeps the module that holds `anchor` loaded, and the anchor findable, for the rest of the process. */
STINTI_LOCAL void stinti_os_pin_anchor(void *anchor, uint32_t version);
/* Sends on what the program has left in stdout's and stderr's buffers, unless another thread is using them.
 */
STINTI_LOCAL void stinti_os_flush_streams(void);

#endif
