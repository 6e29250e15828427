/* The helpers that unit.h declares. */
#include "unit.h"

#include <stdio.h>
#include <stdlib.h>

long mappings_left = -1;
size_t mapped_bytes;

static void *map(size_t size) {
    if (!mappings_left) return NULL;
    mappings_left--;
    mapped_bytes += size;
    return calloc(1, size);
}

static void unmap(void *memory, size_t size) {
    mapped_bytes -= size;
    free(memory);
}

const stinti_pages test_pages = {map, unmap};

static unsigned short random_state[3];

void seed_random(uint64_t seed) {
    seed = stinti_hash_word(1, seed << 1);
    memcpy(random_state, &seed, sizeof random_state);
}

uint64_t random_below(uint64_t limit) {
    uint64_t high = (uint32_t)jrand48(random_state);
    return (high << 32 | (uint64_t)nrand48(random_state)) % limit;
}

static FILE *stream;
static char *stream_text;
static size_t stream_size;
static stinti_buffer buffer;

static int to_stream(void *context, const char *bytes, size_t size) {
    return fwrite(bytes, 1, size, context) != size;
}

stinti_buffer *capture(void) {
    static char bytes[61]; /* small, so that text straddles flushes */
    if (stream) fclose(stream);
    free(stream_text);
    stream = open_memstream(&stream_text, &stream_size);
    buffer = stinti_buffer_on(bytes, sizeof bytes, to_stream, stream);
    return &buffer;
}

const char *captured(void) {
    stinti_flush(&buffer);
    fflush(stream);
    return stream_text;
}

void begin_run(stinti_profile *profile, int64_t wall) {
    static const char *const labels[] = {"wall_clock", "cpu_clock", "peak_rss", "page_rss"};
    stinti_profile_init(profile, &test_pages);
    for (size_t i = 0; i < STINTI_COUNT_OF(labels); i++) {
        stinti_column column = {.label = labels[i],
                                .kind = i < PEAK_RSS ? STINT_COUNTER : STINT_GAUGE,
                                .scope = i == WALL ? STINT_THREAD : STINT_PROCESS,
                                .unit = i < PEAK_RSS ? STINT_NANOSECONDS : STINT_BYTES,
                                .available = true,
                                .total = STINT_UNAVAILABLE};
        stinti_add_component(profile, &column);
    }
    stinti_profile_add_text(profile, &profile->run.command, "./app");
    profile->run.processes = 1;
    profile->run.total.wall = wall;
}

stinti_metric *add_lap(stinti_profile *profile, uint32_t region, uint32_t component, int64_t amount) {
    stinti_metric *metric = stinti_add_metric(profile, region, component);
    stinti_statistics lap = stinti_statistics_of(amount);
    stinti_statistics_merge(&metric->statistics, &lap);
    metric->sum += amount;
    if (profile->components.items[component].kind == STINT_GAUGE) return metric;
    metric->self += amount;
    stinti_histogram_add(&profile->arena, &metric->histogram, stinti_bucket_of(amount), 1);
    return metric;
}

uint32_t add_call(stinti_profile *profile, uint32_t parent, const char *label, int64_t wall) {
    uint32_t region = stinti_add_region(profile, parent, label);
    profile->regions.items[region].count++;
    profile->regions.items[region].threads = 1;
    add_lap(profile, region, WALL, wall);
    stinti_metric *above = parent == TOP ? NULL : stinti_find_metric(&profile->regions.items[parent], WALL);
    if (above) above->self = stinti_max(above->self - wall, 0);
    return region;
}

/* Few values, so that ties are common. */
static int64_t random_figure(void) { return (int64_t)random_below(3) * 1000 * (random_below(4) ? 1 : 12345); }

static uint32_t random_region(const stinti_profile *profile) {
    return (uint32_t)random_below(profile->regions.count + 1) - 1;
}

static void add_random_history(stinti_profile *profile) {
    for (uint64_t step = 0; step < 4; step++) {
        stinti_window *window = STINTI_APPEND(&profile->arena, profile->windows);
        *window = (stinti_window){
            step, 1,  random_figure(), 100 * MS + random_figure(), random_figure(), STINT_UNAVAILABLE, {0}, 0,
            0,    {0}};
        if (!random_below(12)) window->steps += ++step;
        for (uint32_t region = 0; region < profile->regions.count; region += 1 + (uint32_t)random_below(3))
            *STINTI_APPEND(&profile->arena, window->entries) =
                (stinti_window_entry){region, WALL, 1, random_figure(), 0, 0, 0};
    }
    if (random_below(4)) return;
    *STINTI_APPEND(&profile->arena, profile->series) =
        (stinti_point){.time = 1, .resident = 2, .heap_live = 3, .region = random_region(profile)};
    *STINTI_APPEND(&profile->arena, profile->timeline) = (stinti_event){1, 2, 3, 0, 4, true};
}

void random_run(stinti_profile *profile, int64_t rank) {
    static const char *const labels[] = {"a", "b", "日本語", "e\xcc\x81\n\xff"}, *const texts[] = {
                                                                                     "one", "two", "..."};
    begin_run(profile, random_figure());
    for (uint64_t calls = 1 + random_below(40); calls > 0; calls--) {
        uint32_t region = add_call(profile, random_region(profile), labels[random_below(4)], random_figure());
        stinti_region *row = &profile->regions.items[region];
        if (random_below(2))
            add_lap(profile, region, CPU, random_figure())->flags = (uint32_t)random_below(4);
        if (random_below(2))
            add_lap(profile, region, PAGE_RSS, random_figure() - 1000)->peak = random_figure();
        if (random_below(2)) stinti_add_metric(profile, region, PEAK_RSS)->peak = random_figure();
        row->open += !random_below(20);
        row->async |= !random_below(20);
        row->overhead += 10;
    }
    for (uint64_t i = random_below(3); i > 0; i--) {
        stinti_profile_add_text(profile, &profile->run.command, texts[random_below(3)]);
        stinti_profile_add_text(profile, &profile->run.notes, texts[random_below(3)]);
    }
    stinti_column *cpu = &profile->components.items[CPU];
    cpu->available = random_below(4);
    cpu->remark = random_below(2) ? texts[random_below(3)] : NULL;
    cpu->total = random_figure();
    profile->run.rank = random_below(8) ? rank : STINT_UNAVAILABLE;
    profile->run.pid = 100 + rank;
    profile->run.host = texts[!random_below(8)];
    profile->run.ended = random_below(4) ? STINTI_ENDED_EXIT : (stinti_ending)random_below(3);
    profile->run.outside = random_below(8) ? random_figure() : STINT_UNAVAILABLE;
    profile->memory.resident = random_figure();
    profile->memory.peak = random_below(16) ? random_figure() : STINT_UNAVAILABLE;
    profile->memory.peak_region = random_region(profile);
    profile->memory.peak_region_certainty = random_below(2) ? STINTI_EXACT : STINTI_SAMPLED;
    profile->heap.counted = random_below(8);
    profile->heap.reason = profile->heap.counted ? NULL : cpu->remark;
    profile->heap.allocated = random_figure();
    profile->heap.peak_live = random_figure();
    profile->heap.peak_region = random_region(profile);
    add_random_history(profile);
}

void assert_captured(const char *part, bool present) {
    char *text = strdup(captured()), *end = text;
    for (const char *byte = captured(); *byte; byte++)
        if (*byte != ' ' || byte[1] != ' ') *end++ = *byte;
    *end = '\0';
    bool found = strstr(text, part);
    free(text);
    if (found != present) fail_msg("%s \"%s\" in:\n%s", present ? "no" : "unwanted", part, captured());
}
