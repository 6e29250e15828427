/* The members that `stint run` adds to the profile file. One table for each object serves both ways. */
#include "processes.h"

#include "names.h"

#include <stint/format/json.h>

/* Bounds that no real run reaches, and that keep sums and differences from overflowing. */
#define LARGEST_FIGURE (INT64_C(1) << 60)

/* clang-format off */
#define FIELD(key, member, type) {key, STINTI_FIELD_##type, offsetof(struct stinti_processes, member)}
/* clang-format on */

static const stinti_field process_fields[] = {
    STINTI_FIELD(process_record, start, FIGURE),       STINTI_FIELD(process_record, end, FIGURE),
    STINTI_FIELD(process_record, rss_at_peak, FIGURE), STINTI_FIELD(process_record, family_peak, FIGURE),
    STINTI_FIELD(process_record, parent, INDEX),       STINTI_FIELD(process_record, job, INDEX),
    STINTI_FIELD(process_record, exact, FLAG),         STINTI_FIELD(process_record, forked, FLAG),
    STINTI_FIELD(process_record, running, FLAG),       STINTI_LAST_FIELD};
/* Scripts may count on these keys, so they are null when they are unavailable. */
static const stinti_field constant_process_fields[] = {
    STINTI_FIELD(process_record, pid, FIGURE), STINTI_FIELD(process_record, ppid, FIGURE),
    STINTI_FIELD(process_record, cpu, FIGURE), STINTI_FIELD(process_record, peak_rss, FIGURE),
    STINTI_LAST_FIELD};
static const stinti_field peak_fields[] = {FIELD("rss", peak.rss, FIGURE), FIELD("time", peak.time, FIGURE),
                                           FIELD("pss", peak.pss, FIGURE),
                                           FIELD("pss_time", peak.pss_time, FIGURE), STINTI_LAST_FIELD};
static const stinti_field watch_fields[] = {FIELD("runs", watch.runs, TALLY),
                                            FIELD("began", watch.began, FIGURE),
                                            FIELD("interval", watch.interval, FIGURE),
                                            FIELD("longest_gap", watch.longest_gap, FIGURE),
                                            FIELD("unseen_cpu", watch.unseen_cpu, FIGURE),
                                            FIELD("unreadable", watch.unreadable, TALLY),
                                            FIELD("refused", watch.refused, TALLY),
                                            STINTI_LAST_FIELD};
static const stinti_field jobs_fields[] = {
    FIELD("sum", jobs.sum, FIGURE), FIELD("overhead", jobs.overhead, FIGURE),
    FIELD("memory", jobs.memory, FIGURE), FIELD("largest_j", jobs.largest_j, FIGURE), STINTI_LAST_FIELD};

static void put_nullable_fields(stinti_json *json, const void *record, const stinti_field *field) {
    for (; *field->key; field++)
        stinti_json_nullable(json, field->key, *(const int64_t *)((const char *)record + field->offset));
}

static void open_line(stinti_json *json, const char *key, char bracket) {
    json->wrap = true;
    stinti_json_open(json, key, bracket);
}

static void put_list(stinti_json *json, const struct stinti_processes *processes) {
    open_line(json, "processes", '[');
    for (size_t i = 0; i < processes->list.count; i++) {
        const process_record *process = &processes->list.items[i];
        open_line(json, NULL, '{');
        stinti_json_text(json, "name", process->name);
        put_nullable_fields(json, process, constant_process_fields);
        stinti_json_fields(json, process, process_fields);
        stinti_json_texts(json, "command", &process->command);
        stinti_json_close(json, '}');
    }
    stinti_json_close(json, ']');
}

static void put_peak(stinti_json *json, const struct stinti_processes *processes) {
    open_line(json, "concurrent_peak", '{');
    put_nullable_fields(json, processes, peak_fields);
    stinti_json_open(json, "alive", '[');
    for (size_t i = 0; i < processes->list.count; i++)
        if (is_alive_at_peak(processes, &processes->list.items[i]))
            stinti_json_figure(json, NULL, (int64_t)i);
    stinti_json_close(json, ']');
    stinti_json_close(json, '}');
}

static void put_jobs(stinti_json *json, const struct stinti_processes *processes) {
    open_line(json, "jobs", '{');
    stinti_json_figure(json, "count", (int64_t)processes->jobs.list.count);
    stinti_json_figure(json, "most_at_once", processes->jobs.most_at_once);
    if (processes->jobs.asked) stinti_json_figure(json, "asked", processes->jobs.asked);
    stinti_json_figure(json, "summed", processes->jobs.summed);
    put_nullable_fields(json, processes, jobs_fields);
    stinti_json_text(json, "memory_source", limit_source_names[processes->jobs.memory_source]);
    stinti_json_open(json, "list", '[');
    for (size_t i = 0; i < processes->jobs.list.count; i++) {
        const job_record *job = &processes->jobs.list.items[i];
        open_line(json, NULL, '{');
        stinti_json_text(json, "name", job->name);
        stinti_json_figure(json, "first", job->first);
        stinti_json_figure(json, "peak_rss", job->peak_rss);
        stinti_json_flag(json, "exact", job->exact);
        stinti_json_close(json, '}');
    }
    stinti_json_close(json, ']');
    stinti_json_close(json, '}');
}

static void put_steps(stinti_json *json, const struct stinti_processes *processes) {
    open_line(json, "memory_steps", '[');
    for (size_t i = 0; i < processes->steps.count; i++) {
        const memory_step *step = &processes->steps.items[i];
        stinti_json_open(json, NULL, '[');
        stinti_json_figure(json, NULL, step->time);
        stinti_json_figure(json, NULL, step->rss);
        stinti_json_figure(json, NULL, step->pss);
        stinti_json_close(json, ']');
    }
    stinti_json_close(json, ']');
}

void put_processes_members(stinti_buffer *out, const stinti_profile *profile) {
    const struct stinti_processes *processes = profile->processes;
    if (!processes) return;
    stinti_json json = {out, false, false};
    put_list(&json, processes);
    put_peak(&json, processes);
    put_jobs(&json, processes);
    open_line(&json, "watch", '{');
    stinti_json_text(&json, "method", watch_method_names[processes->watch.method]);
    stinti_json_fields(&json, processes, watch_fields);
    stinti_json_close(&json, '}');
    put_steps(&json, processes);
}

void put_profile_json(stinti_buffer *out, const stinti_profile *profile) {
    stinti_put_char(out, '{');
    stinti_put_json_members(out, profile);
    put_processes_members(out, profile);
    stinti_put(out, "}\n");
}

static int64_t read_within(json_reader *json, int64_t lowest, int64_t highest) {
    int64_t value = json_integer(json);
    if (value >= lowest && value <= highest) return value;
    json_fail(json, "this number is out of range under \"%s\"", json_key(json));
    return 0;
}

/* Reads the current key's value if the table has it. A null leaves the field as it was. */
static bool read_field(json_reader *json, void *record, const stinti_field *field) {
    while (*field->key && !json_key_is(json, field->key)) field++;
    if (!*field->key || json_null(json)) return *field->key;
    void *member = (char *)record + field->offset;
    if (field->type == STINTI_FIELD_FLAG)
        *(bool *)member = json_boolean(json);
    else if (field->type == STINTI_FIELD_INDEX)
        *(uint32_t *)member = (uint32_t)read_within(json, 0, NO_PROCESS - 1);
    else
        *(int64_t *)member = read_within(json, 0, LARGEST_FIGURE);
    return true;
}

/* A list of words, or one string with spaces between them. */
static void read_command_line(json_reader *json, stinti_profile *into, stinti_texts *command) {
    if (json_peek(json) != '"') {
        for (json_open_array(json); json_next_item(json);)
            stinti_profile_add_text(into, command, json_string(json));
        return;
    }
    const char *text = json_string(json);
    char *line = stinti_copy_text(&into->arena, text, strlen(text));
    for (const char *word; (word = strsep(&line, " "));)
        if (*word) stinti_profile_add_text(into, command, word);
}

static void read_process(json_reader *json, stinti_profile *into, process_record *process, uint32_t index) {
    *process = blank_process;
    process->name = NULL;
    for (json_open_object(json); json_next_key(json);) {
        if (read_field(json, process, constant_process_fields) || read_field(json, process, process_fields))
            continue;
        if (json_key_is(json, "name"))
            process->name = stinti_profile_text(into, json_string(json));
        else if (json_key_is(json, "command"))
            read_command_line(json, into, &process->command);
        else
            json_skip(json);
    }
    if (!process->name) process->name = short_name(&into->arena, &process->command);
    if (process->end < process->start) json_fail(json, "a process ends before it starts");
    if ((process->parent != NO_PROCESS && process->parent >= index) ||
        (process->job != NO_PROCESS && process->job > index))
        json_fail(json, "a process's \"parent\" and \"job\" cannot come after it");
}

static void read_list(json_reader *json, stinti_profile *into) {
    for (json_open_array(json); json_next_item(json);) {
        process_record *process = STINTI_APPEND(&into->arena, into->processes->list);
        if (process) read_process(json, into, process, (uint32_t)into->processes->list.count - 1);
        if (!process) json_fail(json, "out of memory");
    }
}

static void read_peak(json_reader *json, stinti_profile *into) {
    for (json_open_object(json); json_next_key(json);)
        if (!read_field(json, into->processes, peak_fields)) json_skip(json);
}

static void read_jobs(json_reader *json, stinti_profile *into) {
    struct stinti_processes *processes = into->processes;
    for (json_open_object(json); json_next_key(json);) {
        if (json_key_is(json, "asked"))
            processes->jobs.asked = (uint32_t)read_within(json, 0, UINT32_MAX);
        else if (json_key_is(json, "memory_source"))
            processes->jobs.memory_source = (limit_source)json_choice(json, limit_source_names);
        else if (!read_field(json, processes, jobs_fields))
            json_skip(json);
    }
}

static void read_watch(json_reader *json, stinti_profile *into) {
    for (json_open_object(json); json_next_key(json);) {
        if (json_key_is(json, "method"))
            into->processes->watch.method = (watch_method)json_choice(json, watch_method_names);
        else if (!read_field(json, into->processes, watch_fields))
            json_skip(json);
    }
}

static void read_steps(json_reader *json, stinti_profile *into) {
    for (json_open_array(json); json_next_item(json);) {
        int64_t numbers[3] = {0};
        size_t count = 0;
        for (json_open_array(json); json_next_item(json); count++) {
            if (count >= STINTI_COUNT_OF(numbers))
                json_skip(json);
            else
                numbers[count] = read_within(json, count ? -LARGEST_FIGURE : 0, LARGEST_FIGURE);
        }
        if (count < STINTI_COUNT_OF(numbers)) json_fail(json, "a memory step needs a time and two sizes");
        memory_step *step = STINTI_APPEND(&into->arena, into->processes->steps);
        if (step) *step = (memory_step){numbers[0], numbers[1], numbers[2]};
    }
}

bool read_processes_member(json_reader *json, stinti_profile *into) {
    static const struct {
        const char *key;
        void (*read)(json_reader *json, stinti_profile *into);
    } members[] = {{"processes", read_list},
                   {"concurrent_peak", read_peak},
                   {"jobs", read_jobs},
                   {"watch", read_watch},
                   {"memory_steps", read_steps}};
    for (size_t i = 0; i < STINTI_COUNT_OF(members); i++) {
        if (!json_key_is(json, members[i].key)) continue;
        if (json_null(json)) return true;
        if (processes_of(into))
            members[i].read(json, into);
        else
            json_fail(json, "out of memory");
        return true;
    }
    return false;
}
