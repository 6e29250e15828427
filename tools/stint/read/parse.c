/* The keys of a profile file, apart from its regions. docs/profile-format.md describes them. */
#include "draft.h"

#include <stint/format/json.h>

#include <inttypes.h>

static void read_ending(profile_draft *draft, void *member) {
    static const char *const names[] = {"exit", "signal", "running", NULL};
    *(stinti_ending *)member = (stinti_ending)json_choice(draft->json, names);
}

static void read_times(profile_draft *draft, void *member) {
    static const key_rule fields[] = {
        OPTIONAL(stinti_times, wall, "wall", read_figure_field),
        OPTIONAL(stinti_times, user, "user", read_figure_field),
        OPTIONAL(stinti_times, system, "system", read_figure_field),
    };
    READ_FIELDS(draft, "a set of times", fields, member);
}

static void read_tags(profile_draft *draft, void *unused) {
    (void)unused;
    for (json_open_object(draft->json); json_next_key(draft->json);) {
        const char *value = json_string(draft->json);
        stinti_set_tag(draft->profile, json_key(draft->json), value);
    }
}

static void read_run(profile_draft *draft, void *member) {
    static const key_rule fields[] = {
        OPTIONAL(stinti_run, command, "command", read_texts_field),
        OPTIONAL(stinti_run, tags, "tags", read_tags),
        OPTIONAL(stinti_run, start_time, "start_time", read_figure_field),
        OPTIONAL(stinti_run, thread_count, "thread_count", read_figure_field),
        OPTIONAL(stinti_run, rank_count, "rank_count", read_figure_field),
        OPTIONAL(stinti_run, pid, "pid", read_figure_field),
        OPTIONAL(stinti_run, host, "host", read_text_field),
        OPTIONAL(stinti_run, rank, "rank", read_figure_field),
        OPTIONAL(stinti_run, ended, "ended", read_ending),
        OPTIONAL(stinti_run, signal, "signal", read_figure_field),
        OPTIONAL(stinti_run, status, "status", read_figure_field),
        OPTIONAL(stinti_run, total, "total", read_times),
        OPTIONAL(stinti_run, phases[STINTI_BEFORE], "before", read_times),
        OPTIONAL(stinti_run, phases[STINTI_INSIDE], "inside", read_times),
        OPTIONAL(stinti_run, phases[STINTI_AFTER], "after", read_times),
        OPTIONAL(stinti_run, phase_tolerance, "phase_tolerance", read_figure_field),
        OPTIONAL(stinti_run, outside, "outside", read_figure_field),
        OPTIONAL(stinti_run, outside_is_bound, "outside_is_bound", read_flag_field),
        OPTIONAL(stinti_run, overhead, "overhead", read_figure_field),
        OPTIONAL(stinti_run, sample_interval, "sample_interval", read_figure_field),
        OPTIONAL(stinti_run, samples, "samples", read_tally_field),
        OPTIONAL(stinti_run, notes, "notes", read_texts_field),
        OPTIONAL(stinti_run, processes, "runs", read_tally_field),
        OPTIONAL(stinti_run, ranks, "ranks", read_spread_field),
        OPTIONAL(stinti_run, by_pid, "by_pid", read_flag_field),
        OPTIONAL(stinti_run, notes_cut, "notes_cut", read_flag_field),
    };
    stinti_run *run = member;
    json_place place = READ_FIELDS(draft, "\"run\"", fields, run);
    if (!run->processes) json_fail_at(draft->json, place, "\"runs\" cannot be 0");
    complete_spread(&run->ranks, run->total.wall);
}

static void read_certainty(profile_draft *draft, void *member) {
    static const char *const names[] = {"exact", "sampled", NULL};
    *(stinti_certainty *)member = json_choice(draft->json, names) ? STINTI_SAMPLED : STINTI_EXACT;
}

static void read_memory(profile_draft *draft, void *member) {
    static const key_rule fields[] = {
        OPTIONAL(stinti_memory, resident, "resident", read_figure_field),
        OPTIONAL(stinti_memory, anonymous, "anonymous", read_figure_field),
        OPTIONAL(stinti_memory, file_backed, "file_backed", read_figure_field),
        OPTIONAL(stinti_memory, shared, "shared", read_figure_field),
        OPTIONAL(stinti_memory, peak, "peak", read_figure_field),
        OPTIONAL(stinti_memory, peak_region, "peak_region", read_id_field),
        OPTIONAL(stinti_memory, peak_region_certainty, "peak_region_certainty", read_certainty),
    };
    draft->memory_place = READ_FIELDS(draft, "\"memory\"", fields, member);
}

static void read_heap(profile_draft *draft, void *member) {
    static const key_rule fields[] = {
        OPTIONAL(stinti_heap, allocated, "allocated", read_figure_field),
        OPTIONAL(stinti_heap, allocations, "allocations", read_figure_field),
        OPTIONAL(stinti_heap, slop, "slop", read_figure_field),
        OPTIONAL(stinti_heap, live, "live", read_figure_field),
        OPTIONAL(stinti_heap, peak_live, "peak_live", read_figure_field),
        OPTIONAL(stinti_heap, peak_tolerance, "peak_tolerance", read_figure_field),
        OPTIONAL(stinti_heap, peak_region, "peak_region", read_id_field),
        OPTIONAL(stinti_heap, held, "held", read_figure_field),
        OPTIONAL(stinti_heap, resident, "resident", read_figure_field),
        OPTIONAL(stinti_heap, held_is_estimate, "held_is_estimate", read_flag_field),
    };
    ((stinti_heap *)member)->counted = true;
    draft->heap_place = READ_FIELDS(draft, "\"heap\"", fields, member);
}

static void read_unit(profile_draft *draft, void *member) {
    static const char *const names[] = {"ns", "bytes", "events", NULL};
    *(stint_unit *)member = (stint_unit)json_choice(draft->json, names);
}

static void read_kind(profile_draft *draft, void *member) {
    static const char *const names[] = {"counter", "gauge", NULL};
    *(stint_kind *)member = (stint_kind)json_choice(draft->json, names);
}

static void read_scope(profile_draft *draft, void *member) {
    static const char *const names[] = {"thread", "process", NULL};
    *(stint_scope *)member = (stint_scope)json_choice(draft->json, names);
}

static void read_components(profile_draft *draft, void *unused) {
    static const key_rule fields[] = {
        REQUIRED(stinti_column, label, "label", read_text_field),
        OPTIONAL(stinti_column, description, "description", read_text_field),
        REQUIRED(stinti_column, unit, "unit", read_unit),
        REQUIRED(stinti_column, kind, "kind", read_kind),
        REQUIRED(stinti_column, scope, "scope", read_scope),
        OPTIONAL(stinti_column, available, "available", read_flag_field),
        OPTIONAL(stinti_column, remark, "reason", read_text_field),
        OPTIONAL(stinti_column, remark, "remark", read_text_field),
        OPTIONAL(stinti_column, partial, "partial", read_flag_field),
        OPTIONAL(stinti_column, total, "total", read_figure_field),
    };
    json_reader *json = draft->json;
    (void)unused;
    for (json_open_array(json); json_next_item(json);) {
        stinti_column column = {.available = true, .total = STINT_UNAVAILABLE};
        json_place place = READ_FIELDS(draft, "a component", fields, &column);
        if (json->failed || !check_memory(draft, (void *)column.label)) return;
        if (stinti_find_component(draft->profile, column.label) != STINTI_NO_COMPONENT)
            json_fail_at(json, place, "two components have the label \"%.50s\"", column.label);
        if (draft->profile->components.count == STINTI_MAX_COMPONENTS)
            json_fail_at(json, place, "more components than the limit of %d", STINTI_MAX_COMPONENTS);
        stinti_add_component(draft->profile, &column);
    }
}

static void read_thread_regions(profile_draft *draft, void *member) {
    static const key_rule fields[] = {
        OPTIONAL(stinti_thread_region, thread, "thread", read_id_field),
        REQUIRED(stinti_thread_region, region, "region", read_id_field),
    };
    stinti_point *point = member;
    for (json_open_array(draft->json); json_next_item(draft->json);) {
        stinti_thread_region *open =
            check_memory(draft, STINTI_APPEND(&draft->profile->arena, point->threads));
        if (open) READ_FIELDS(draft, "a thread of a point", fields, open);
    }
}

static void read_series(profile_draft *draft, void *unused) {
    static const key_rule fields[] = {
        REQUIRED(stinti_point, time, "time", read_figure_field),
        OPTIONAL(stinti_point, resident, "resident", read_figure_field),
        OPTIONAL(stinti_point, heap_live, "heap_live", read_figure_field),
        OPTIONAL(stinti_point, region, "region", read_id_field),
        OPTIONAL(stinti_point, skipped, "skipped", read_tally_field),
        {"threads", read_thread_regions, 0, false},
    };
    (void)unused;
    json_open_array(draft->json);
    for (draft->series_place = draft->json->place; json_next_item(draft->json);) {
        stinti_point *point =
            check_memory(draft, STINTI_APPEND(&draft->profile->arena, draft->profile->series));
        if (!point) return;
        *point = (stinti_point){.time = 0,
                                .resident = STINT_UNAVAILABLE,
                                .heap_live = STINT_UNAVAILABLE,
                                .region = STINTI_NO_REGION};
        READ_FIELDS(draft, "a point of the series", fields, point);
    }
}

static void check_span(profile_draft *draft, json_place place, int64_t start, int64_t end) {
    int64_t length;
    if (end < start || __builtin_sub_overflow(end, start, &length))
        json_fail_at(draft->json, place, "\"start\" and \"end\" do not make a span of time");
}

static void read_timeline(profile_draft *draft, void *unused) {
    static const key_rule fields[] = {
        REQUIRED(stinti_event, start, "start", read_figure_field),
        REQUIRED(stinti_event, end, "end", read_figure_field),
        OPTIONAL(stinti_event, resident, "resident", read_figure_field),
        REQUIRED(stinti_event, region, "region", read_id_field),
        OPTIONAL(stinti_event, thread, "thread", read_id_field),
        OPTIONAL(stinti_event, async, "async", read_flag_field),
    };
    (void)unused;
    json_open_array(draft->json);
    for (draft->timeline_place = draft->json->place; json_next_item(draft->json);) {
        stinti_event *lap =
            check_memory(draft, STINTI_APPEND(&draft->profile->arena, draft->profile->timeline));
        if (!lap) return;
        lap->resident = STINT_UNAVAILABLE;
        json_place place = READ_FIELDS(draft, "a lap of the timeline", fields, lap);
        check_span(draft, place, lap->start, lap->end);
    }
}

static void read_component_name(profile_draft *draft, void *member) {
    *(uint32_t *)member = name_component(draft, json_string(draft->json));
}

static void read_entries(profile_draft *draft, void *member) {
    static const key_rule fields[] = {
        REQUIRED(stinti_window_entry, region, "region", read_id_field),
        REQUIRED(stinti_window_entry, component, "component", read_component_name),
        OPTIONAL(stinti_window_entry, count, "count", read_tally_field),
        REQUIRED(stinti_window_entry, sum, "sum", read_figure_field),
    };
    stinti_window *window = member;
    for (json_open_array(draft->json); json_next_item(draft->json);) {
        stinti_window_entry *entry =
            check_memory(draft, STINTI_APPEND(&draft->profile->arena, window->entries));
        if (entry) READ_FIELDS(draft, "an entry of a window", fields, entry);
    }
}

static void read_windows(profile_draft *draft, void *unused) {
    static const key_rule fields[] = {
        OPTIONAL(stinti_window, first_step, "first_step", read_tally_field),
        OPTIONAL(stinti_window, steps, "steps", read_tally_field),
        REQUIRED(stinti_window, start, "start", read_figure_field),
        REQUIRED(stinti_window, end, "end", read_figure_field),
        OPTIONAL(stinti_window, resident, "resident", read_figure_field),
        OPTIONAL(stinti_window, heap_live, "heap_live", read_figure_field),
        {"entries", read_entries, 0, false},
    };
    (void)unused;
    json_open_array(draft->json);
    for (draft->windows_place = draft->json->place; json_next_item(draft->json);) {
        stinti_window *window =
            check_memory(draft, STINTI_APPEND(&draft->profile->arena, draft->profile->windows));
        if (!window) return;
        window->resident = window->heap_live = STINT_UNAVAILABLE;
        json_place place = READ_FIELDS(draft, "a window", fields, window);
        check_span(draft, place, window->start, window->end);
    }
}

static void read_format(profile_draft *draft, void *unused) {
    (void)unused;
    bool is_text = json_peek(draft->json) == '"';
    if (!is_text) json_skip(draft->json); /* which names a file that ends here as truncated */
    draft->is_stint = is_text && !strcmp(json_string(draft->json), "stint");
    if (!draft->is_stint) json_fail(draft->json, "not a stint profile: its \"format\" is not \"stint\"");
}

static void check_version(json_reader *json, json_place place, uint64_t version) {
    if (version == STINTI_FORMAT_VERSION) return;
    json_fail_at(json, place, "the profile has version %" PRIu64 ", and this stint reads version %d%s",
                 version, STINTI_FORMAT_VERSION,
                 version > STINTI_FORMAT_VERSION ? ": use a newer stint" : "");
}

static void read_version(profile_draft *draft, void *unused) {
    (void)unused;
    uint64_t version = json_count(draft->json);
    draft->has_version = !draft->json->failed;
    check_version(draft->json, draft->json->place, version);
}

/* With its keys in another order, a foreign or newer file fails on some detail before it says what it is.
 * A second pass that skips the details finds the real cause. */
static void blame_identity(json_reader *first) {
    json_reader json;
    if (!json_from_start(&json, first)) return;
    profile_draft draft = {.json = &json};
    uint64_t version = STINTI_FORMAT_VERSION;
    json_place place = json.place, version_place = place;
    for (json_open_object(&json); !(draft.is_stint && draft.has_version) && json_next_key(&json);) {
        int next = json_peek(&json);
        if (json_key_is(&json, "version") && next >= '0' && next <= '9') {
            version_place = json.place;
            version = json_count(&json);
            draft.has_version = true;
        } else if (json_key_is(&json, "format") && next == '"') {
            draft.is_stint = !strcmp(json_string(&json), "stint");
        } else {
            json_skip(&json);
        }
    }
    if (!json.failed && (!draft.is_stint || version != STINTI_FORMAT_VERSION)) {
        first->failed = false;
        if (!draft.is_stint)
            json_fail_at(first, place, "not a stint profile: it lacks \"format\": \"stint\"");
        check_version(first, version_place, version);
    }
    json_release(&json);
}

static void check_opening(json_reader *json) {
    int byte = json_peek(json);
    if (byte == EOF) json_fail(json, "the file is empty");
    if (byte == 0xff || byte == 0xfe) json_fail(json, "the file seems to be UTF-16: save it as UTF-8");
    if (byte != '{')
        json_fail(json, "not a stint profile, which is a JSON object: STINT_OUTPUT=NAME.json writes one");
}

bool parse_profile(json_reader *json, stinti_profile *into, member_reader read_other) {
    static const key_rule fields[] = {
        {"format", read_format, 0, true},
        {"version", read_version, 0, true},
        OPTIONAL(stinti_profile, run, "run", read_run),
        OPTIONAL(stinti_profile, memory, "memory", read_memory),
        OPTIONAL(stinti_profile, heap, "heap", read_heap),
        OPTIONAL(stinti_profile, heap.reason, "heap_reason", read_text_field),
        OPTIONAL(stinti_profile, components, "components", read_components),
        OPTIONAL(stinti_profile, regions, "regions", read_draft_regions),
        OPTIONAL(stinti_profile, series, "series", read_series),
        OPTIONAL(stinti_profile, timeline, "timeline", read_timeline),
        OPTIONAL(stinti_profile, windows, "windows", read_windows),
    };
    profile_draft draft = {.json = json, .profile = into, .read_other = read_other};
    draft.scratch = stinti_arena_on(into->arena.pages);
    into->run.processes = 1;
    check_opening(json);
    if (json->failed) return false;
    READ_FIELDS(&draft, "the profile", fields, into);
    if (json->failed && !(draft.is_stint && draft.has_version)) blame_identity(json);
    if (into->arena.exhausted) json_fail(json, "out of memory");
    if (json_finish(json)) link_draft(&draft);
    stinti_arena_release(&draft.scratch);
    return !json->failed;
}
