/* Keeps each thread's account. The kernel says exactly how long it has run and been ready, so the rest of its
 * life was waiting. A look that finds it blocked gives that wait all such time that no earlier look has given
 * away. */
#include "watched.h"

#include "../common/pages.h"
#include "../run/linux/proc.h"

#include <stint/format/stacks.h>
#include <stint/os/linux/apart.h>

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Looks take that part of a core. What they have taken beyond it is paid off over that many. */
enum {
    SHORTEST_MEAN_GAP = 4 * MILLISECOND,
    LOOKS_SHARE = 75,
    PAYING_LOOKS = 6,
    MOST_CREDIT = 300 * MILLISECOND
};
enum { SPARE_DESCRIPTORS = 64, MOST_NAMED_MARKS = 2000 };

static int64_t now(void) { return read_clock(CLOCK_MONOTONIC); }

wait_engine *begin_waits(journal *book, stinti_namer *namer) {
    wait_engine *engine = calloc(1, sizeof *engine);
    struct rlimit limit = {0};
    if (!engine) return NULL;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    engine->most_descriptors = (int)stinti_min(sysconf(_SC_OPEN_MAX), INT32_MAX) - SPARE_DESCRIPTORS;
    engine->book = book;
    engine->namer = namer;
    engine->last_look = now();
    engine->debt = -MOST_CREDIT;
    memcpy(engine->random, &engine->last_look, sizeof engine->random);
    book->stacks->has_waits = true;
    return engine;
}

/* Gaps are random, so that looks cannot fall in step with the program. */
int64_t plan_next_look(wait_engine *engine, int64_t cost) {
    engine->debt += LOOKS_SHARE * (cost - engine->paid_apart);
    engine->paid_apart = 0;
    int64_t mean = stinti_max(engine->debt / PAYING_LOOKS, SHORTEST_MEAN_GAP);
    int64_t gap = stinti_round((double)mean * (0.25 + 1.5 * erand48(engine->random)));
    engine->debt = stinti_max(engine->debt - gap, -MOST_CREDIT);
    return now() + gap;
}

static int open_of_thread(const watched_process *process, int id, const char *file) {
    char path[40];
    snprintf(path, sizeof path, "%d/%s", id, file);
    return openat(process->tasks, path, O_RDONLY | O_CLOEXEC);
}

static bool read_of_thread(const watched_process *process, int id, const char *file, char *text,
                           size_t room) {
    char path[40];
    snprintf(path, sizeof path, "%d/%s", id, file);
    return read_text(process->tasks, path, text, room);
}

static bool read_times(const watched_process *process, const watched_thread *thread, thread_times *times) {
    char text[80] = "", *at = text;
    if (thread->schedstat < 0 ? !read_of_thread(process, thread->id, "schedstat", text, sizeof text)
                              : pread(thread->schedstat, text, sizeof text - 1, 0) <= 0)
        return false;
    times->ran = strtoll(at, &at, 10);
    times->queued = strtoll(at, &at, 10);
    times->turns = strtoll(at, &at, 10);
    return true;
}

bool is_still_there(const watched_process *process, const watched_thread *thread) {
    thread_times times;
    return read_times(process, thread, &times) && !memcmp(&times, &thread->times, sizeof times);
}

char state_of_thread(const watched_process *process, int id) {
    char text[128];
    const char *end = read_of_thread(process, id, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    if (!end || !end[1]) return '\0';
    return end[2];
}

static int by_id(const void *a, const void *b) {
    return ((const watched_thread *)a)->id - ((const watched_thread *)b)->id;
}

static watched_thread *find_among(const watched_process *process, size_t count, int id) {
    return count ? bsearch(&(watched_thread){.id = id}, process->threads.items, count, sizeof(watched_thread),
                           by_id)
                 : NULL;
}

watched_thread *find_thread(const watched_process *process, int id) {
    if (!process->is_nested) return find_among(process, process->threads.count, id);
    for (size_t i = 0; i < process->threads.count; i++)
        if (process->threads.items[i].own_id == id) return &process->threads.items[i];
    return NULL;
}

/* Its id in the innermost of its namespaces, or 0 if it is only in ours. */
static int read_nested_id(const watched_process *process, int id) {
    char text[4096];
    int own = 0;
    char *at = read_of_thread(process, id, "status", text, sizeof text) ? strstr(text, "\nNSpid:\t") : NULL;
    if (at) at += strlen("\nNSpid:\t");
    if (at) at += strspn(at, "0123456789");
    while (at && *at == '\t') own = (int)strtol(at, &at, 10);
    return own;
}

/* It counts under its last name. */
static void name_thread(journal *book, watched_thread *thread, const char *name) {
    if (thread->row != STINTI_NO_INDEX && !strncmp(name, thread->name, sizeof thread->name - 1)) return;
    if (thread->row != STINTI_NO_INDEX) book->stacks->slices.threads.items[thread->row].count--;
    snprintf(thread->name, sizeof thread->name, "%.15s", name);
    thread->row = thread_in_journal(book, thread->name, thread->id);
    if (thread->row != STINTI_NO_INDEX) book->stacks->slices.threads.items[thread->row].count++;
}

static journal_entry account(watched_thread *thread, uint32_t node, stinti_slice_value value, int64_t amount,
                             int64_t end) {
    amount = stinti_max(amount, 0);
    thread->accounted += amount;
    return (journal_entry){node,  thread->row, STINTI_NO_INDEX,
                           value, amount,      {stinti_min(thread->last_seen, end - amount), end}};
}

static int64_t unaccounted(const watched_thread *thread, int64_t time) {
    return time - thread->born - thread->accounted;
}

static void account_unseen(journal *book, const watched_process *process, watched_thread *thread,
                           int64_t amount, int64_t end) {
    if (amount <= 0) return;
    uint32_t node = mark_in_journal(book, process->root, STINTI_FRAME_NOT_SEEN, "[not seen]");
    add_to_journal(book, account(thread, node, STINTI_SLICE_WAIT, amount, end));
}

static void end_thread(journal *book, const watched_process *process, watched_thread *thread, int64_t end) {
    if (!thread->has_ended) account_unseen(book, process, thread, unaccounted(thread, end), end);
    thread->has_ended = true;
    thread->is_blocked = false;
}

/* Its start in /proc is rounded down to a tick. Until it has run, it may be one of the sampler's errands. */
static void add_thread(wait_engine *engine, watched_process *process, int id) {
    watched_thread thread = {.id = id, .schedstat = -1, .row = STINTI_NO_INDEX}, *added;
    const thread_source *source = &process->source;
    thread_times times;
    proc_stat stat;
    if (!read_times(process, &thread, &times) || !times.turns) return;
    int folder = open_of_thread(process, id, ".");
    bool has_stat = folder >= 0 && read_stat(folder, &stat);
    if (folder >= 0) close(folder);
    if (!has_stat || !strcmp(stat.name, STINTI_ERRAND_NAME) ||
        !(added = STINTI_APPEND(&process->arena, process->threads)))
        return;
    if (folder < engine->most_descriptors / 2) thread.schedstat = open_of_thread(process, id, "schedstat");
    int64_t time = now(), started = stat.started - (read_clock(CLOCK_BOOTTIME) - time) + clock_tick() / 2;
    thread.born = id == source->pid ? source->began : stinti_max(started, source->began);
    if (thread.born < engine->book->opened) {
        thread.born = time;
        thread.times = times;
        thread.times.turns = -1;
    } else if (id == source->pid && source->cpu_before) {
        thread.times = (thread_times){stinti_min(source->cpu_before, times.ran), times.queued, -1};
    } else {
        thread.born = stinti_min(thread.born, time - times.ran - times.queued);
        thread.times.turns = -1;
    }
    if (process->is_nested) thread.own_id = read_nested_id(process, id);
    thread.last_seen = thread.born;
    name_thread(engine->book, &thread, stat.name);
    int64_t busy = times.ran - thread.times.ran + times.queued - thread.times.queued;
    account_unseen(engine->book, process, &thread, engine->last_look - thread.born - busy, engine->last_look);
    *added = thread;
}

/* The folder has a link for each thread, and two more. */
static void find_new_threads(wait_engine *engine, watched_process *process) {
    struct stat status;
    size_t known = process->threads.count;
    if (fstat(process->tasks, &status) || status.st_nlink == known + 2) return;
    int folder = openat(process->tasks, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *list = folder < 0 ? NULL : fdopendir(folder);
    if (!list && folder >= 0) close(folder);
    if (!list) return;
    for (const struct dirent *entry; (entry = readdir(list));) {
        int id = (int)strtol(entry->d_name, NULL, 10);
        if (id > 0 && !find_among(process, known, id)) add_thread(engine, process, id);
    }
    closedir(list);
    if (process->threads.count > known)
        qsort(process->threads.items, process->threads.count, sizeof(watched_thread), by_id);
}

static void note_refusal(journal *book, const watched_process *process) {
    char remark[512], scope[8] = "0";
    if (book->stacks->waits_remark) return;
    read_text(AT_FDCWD, "/proc/sys/kernel/yama/ptrace_scope", scope, sizeof scope);
    snprintf(
        remark, sizeof remark,
        "stint may not read the threads of %.100s, so their waits are [not seen]. %s Root, or "
        "CAP_SYS_PTRACE, "
        "allows it.",
        process->source.program,
        *scope > '1' ? "The setting kernel.yama.ptrace_scope is above 1."
        : *scope == '1'
            ? "It has changed its user, is not dumpable (PR_SET_DUMPABLE), or was orphaned while "
              "kernel.yama.ptrace_scope is 1, against which --wait-all helps."
            : "It has changed its user, is not dumpable (PR_SET_DUMPABLE), or a security module forbids it.");
    book->stacks->waits_remark = stinti_profile_text(&book->profile, remark);
}

/* False unless it is blocked, and may be read. One that is ending refuses too, for a moment. */
static bool read_call(wait_engine *engine, const watched_process *process, watched_thread *thread,
                      blocked_call *call) {
    char text[256], *at = text;
    uint64_t numbers[8];
    size_t count = 0;
    bool is_read = read_of_thread(process, thread->id, "syscall", text, sizeof text);
    bool is_refused = !is_read && (errno == EPERM || errno == EACCES);
    if (is_read && *text == 'r') return false;
    if (is_read) call->number = strtol(at, &at, 10);
    while (is_read && count < STINTI_COUNT_OF(numbers) && *at == ' ')
        numbers[count++] = strtoull(at, &at, 16);
    if (count >= 2 && numbers[count - 2]) {
        memcpy(call->arguments, numbers, (count - 2) * sizeof *numbers);
        call->sp = numbers[count - 2];
        call->pc = numbers[count - 1];
        return true;
    }
    if (state_of_thread(process, thread->id) == 'Z')
        end_thread(engine->book, process, thread, (thread->last_seen + now()) / 2);
    else if (is_refused && ++thread->refusals > 2)
        note_refusal(engine->book, process);
    return false;
}

/* What is known of the code and the regions holds for one program only. */
static bool has_same_image(watched_process *process) {
    proc_stat stat;
    if (!process->is_checked && read_stat(process->folder, &stat) && stat.image != process->image) {
        process->has_changed = process->target;
        process->image = stat.image;
        if (process->target) close_target(process->target);
        process->target = open_target();
        process->modules.count = 0;
    }
    process->is_checked = true;
    return process->target && !process->has_changed;
}

/* Files may have ever new names, so past a limit a mark has only its call. */
static uint32_t add_mark(wait_engine *engine, uint32_t parent, wait_cause *cause) {
    stinti_stacks *stacks = engine->book->stacks;
    size_t before = stacks->frames.count;
    char *name = strchr(cause->label, ' ');
    if (name && engine->named_marks >= MOST_NAMED_MARKS &&
        STINTI_FIND(&engine->book->profile.arena, stacks->frame_index, stacks->frames, stinti_key_of_frame,
                    (&(stinti_stacks_frame){.symbol = cause->label, .module = STINTI_NO_INDEX})) ==
            STINTI_NO_INDEX)
        memcpy(name, "]", 2);
    uint32_t node = mark_in_journal(engine->book, parent, cause->kind, cause->label);
    engine->named_marks += stacks->frames.count - before;
    return node;
}

static bool find_wait(wait_engine *engine, watched_process *process, watched_thread *thread) {
    blocked_call call = {0};
    waiting_stack stack;
    if (!read_call(engine, process, thread, &call) || !has_same_image(process) ||
        !take_waiting_stack(engine, process, thread, &call, &stack))
        return false;
    wait_cause cause = find_cause(&(wait_scene){engine, process, thread, &call, &stack});
    thread->wait = (seen_wait){add_mark(engine, stack.node, &cause), stack.depth, cause.what,
                               cause.kind == STINTI_FRAME_LOCK};
    if (thread->wait.node == STINTI_NO_INDEX) return false;
    thread->is_timed = cause.is_timed;
    thread->holder_at = cause.holder_at;
    thread->holder_id = 0;
    judge_new_wait(engine->book, thread, cause.what >= AWAITS_DATA && !cause.is_timed && !cause.is_reply);
    return true;
}

/* One that was blocked has waited for a processor as it woke, in that wait's stack. Any other was put off its
 * processor, somewhere in the code that it runs. */
static void account_ready(wait_engine *engine, watched_process *process, watched_thread *thread,
                          uint32_t last_wait, int64_t time) {
    journal *book = engine->book;
    int64_t amount = stinti_min(thread->ready_owed, unaccounted(thread, time));
    if (amount <= 0) return;
    uint32_t stack = last_wait == STINTI_NO_INDEX ? root_of_thread(engine, process, thread)
                                                  : book->stacks->nodes.items[last_wait].parent;
    uint32_t node = mark_in_journal(book, stack, STINTI_FRAME_READY, "[no free processor]");
    journal_entry entry = account(thread, node, STINTI_SLICE_WAIT, amount, time);
    thread->ready_owed -= amount;
    if (last_wait == STINTI_NO_INDEX) {
        defer_in_journal(book, (thread_entry){thread->id, time + SAMPLE_PATIENCE, entry});
    } else {
        add_to_journal(book, entry);
        mark_as_delaying(book, node);
    }
}

/* False if it has gone. One that has not run since the last look is where it was, and costs a single read. */
static bool look_at_thread(wait_engine *engine, watched_process *process, watched_thread *thread) {
    journal *book = engine->book;
    thread_times times, before = thread->times;
    char name[32];
    bool is_there = read_times(process, thread, &times), was_blocked = thread->is_blocked;
    int64_t time = now();
    if (!is_there) end_thread(book, process, thread, (thread->last_seen + time) / 2);
    if (thread->has_ended) return is_there;
    uint32_t last_wait = was_blocked ? thread->wait.node : STINTI_NO_INDEX;
    thread->times = times;
    thread->is_same_wait = was_blocked && !memcmp(&times, &before, sizeof times);
    if (!thread->is_same_wait) {
        if (read_of_thread(process, thread->id, "comm", name, sizeof name)) {
            name[strlen(name) - 1] = '\0';
            name_thread(book, thread, name);
        }
        add_to_journal(
            book, account(thread, process->not_sampled, STINTI_SLICE_RUNNING, times.ran - before.ran, time));
        thread->ready_owed += stinti_max(times.queued - before.queued, 0);
        thread->is_blocked = find_wait(engine, process, thread);
    }
    account_ready(engine, process, thread, last_wait, time);
    if (thread->is_blocked) {
        thread->gained =
            account(thread, thread->wait.node, STINTI_SLICE_WAIT, unaccounted(thread, time), time);
        add_to_journal(book, thread->gained);
        add_to_journal(
            book, (journal_entry){
                      thread->wait.node, thread->row, STINTI_NO_INDEX, STINTI_SLICE_LOOKS, 1, {time, time}});
    } else if (thread->refusals > 2) {
        account_unseen(book, process, thread, unaccounted(thread, time), time);
    }
    thread->last_seen = time;
    return true;
}

static void look_at_process(wait_engine *engine, watched_process *process) {
    size_t kept = 0;
    process->is_checked = process->has_changed = false;
    find_new_threads(engine, process);
    for (size_t i = 0; i < process->threads.count; i++) {
        watched_thread *thread = &process->threads.items[i];
        if (!look_at_thread(engine, process, thread)) {
            if (thread->schedstat >= 0) close(thread->schedstat);
        } else if (kept++ != i) {
            process->threads.items[kept - 1] = *thread;
        }
    }
    /* A new thread may have taken the place of one that has gone. */
    if (kept < process->threads.count) {
        process->threads.count = kept;
        find_new_threads(engine, process);
    }
    charge_holders(engine, process);
}

bool look_at_threads(wait_engine *engine) {
    bool has_changed = false;
    int64_t start = now();
    for (watched_process *process = engine->processes; process; process = process->next) {
        look_at_process(engine, process);
        has_changed |= process->has_changed;
    }
    judge_look(engine);
    engine->last_look = start;
    return has_changed;
}

static void place_process(journal *book, watched_process *process, const thread_source *source) {
    stinti_profile *profile = &book->profile;
    process->source = *source;
    process->region = stinti_add_region(profile, STINTI_NO_REGION, source->program);
    process->source.program =
        process->region == STINTI_NO_REGION ? "" : profile->regions.items[process->region].label;
    process->root = stinti_add_stacks_root(profile, book->stacks, process->region);
    process->not_sampled =
        stinti_add_stacks_child(profile, book->stacks, process->root,
                                stinti_add_stacks_mark(profile, book->stacks, STINTI_FRAME_NOT_SAMPLED));
}

/* The folders stay with this process, even if its pid is reused. */
watched_process *watch_process(wait_engine *engine, const thread_source *source) {
    int folder = open_process(source->pid),
        tasks = folder < 0 ? -1 : openat(folder, "task", O_PATH | O_CLOEXEC);
    watched_process *process =
        tasks >= 0 && tasks < engine->most_descriptors ? calloc(1, sizeof *process) : NULL;
    if (!process) {
        if (tasks >= 0)
            engine->book->stacks->waits_remark =
                "there were more processes than ulimit -Hn lets stint watch.";
        if (tasks >= 0) close(tasks);
        if (folder >= 0) close(folder);
        return NULL;
    }
    if (access("/proc/self/schedstat", R_OK))
        engine->book->stacks->waits_remark = "this kernel has no /proc/PID/schedstat (CONFIG_SCHED_INFO).";
    process->folder = folder;
    process->tasks = tasks;
    process->is_nested = read_nested_id(process, source->pid);
    process->arena = stinti_arena_on(&system_pages);
    place_process(engine->book, process, source);
    process->next = engine->processes;
    engine->processes = process;
    find_new_threads(engine, process);
    return process;
}

void forget_process(wait_engine *engine, watched_process *process, int64_t end) {
    watched_process **link = &engine->processes;
    while (*link != process) link = &(*link)->next;
    *link = process->next;
    for (size_t i = 0; i < process->threads.count; i++) {
        watched_thread *thread = &process->threads.items[i];
        end_thread(engine->book, process, thread, end);
        if (thread->schedstat >= 0) close(thread->schedstat);
    }
    if (process->target) close_target(process->target);
    close(process->tasks);
    close(process->folder);
    stinti_arena_release(&process->arena);
    free(process);
}

void add_missed_process(wait_engine *engine, const thread_source *source, int64_t end, int64_t cpu) {
    watched_process process;
    watched_thread thread = {
        .id = source->pid, .row = STINTI_NO_INDEX, .born = source->began, .last_seen = source->began};
    if (source->began < engine->book->opened) return;
    place_process(engine->book, &process, source);
    name_thread(engine->book, &thread, source->program);
    add_to_journal(engine->book, account(&thread, process.not_sampled, STINTI_SLICE_RUNNING, cpu, end));
    end_thread(engine->book, &process, &thread, end);
}

void note_hidden_process(wait_engine *engine) {
    engine->book->stacks->waits_remark = "those of a process in another namespace of pids are [not seen].";
}

void finish_waits(wait_engine *engine) {
    look_at_threads(engine);
    for (watched_process *process = engine->processes; process; process = process->next)
        for (size_t i = 0; i < process->threads.count; i++)
            end_thread(engine->book, process, &process->threads.items[i],
                       process->threads.items[i].last_seen);
}
