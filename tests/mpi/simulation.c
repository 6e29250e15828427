/* A rank only hears from higher ones, so each message can wait in a queue until its receiver's turn. */
#include "simulation.h"

#include "support.h"

#include <stdlib.h>
#include <time.h>

size_t held_bytes;
long mappings_left = -1;

typedef struct piece {
    struct piece *next;
    int to;
    size_t size;
    char bytes[];
} piece;

static struct {
    const simulation *job;
    piece **outboxes;
    int rank;
    merge_step step; /* under way if it has a width */
} now;

static void *map_counted(size_t size) {
    if (mappings_left >= 0 && !mappings_left--) return NULL;
    held_bytes += size;
    if (held_bytes > now.step.peak_bytes) now.step.peak_bytes = held_bytes;
    return calloc(1, size);
}

static void unmap_counted(void *memory, size_t size) {
    held_bytes -= size;
    free(memory);
}

const stinti_pages counted_pages = {map_counted, unmap_counted};

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

static void end_step(void) {
    if (now.step.width && now.job->observe) {
        now.step.seconds = cpu_seconds() - now.step.seconds;
        now.job->observe(&now.step);
    }
    now.step.width = 0;
}

static bool send_piece(void *context STINTI_UNUSED, int to, const void *bytes, size_t size) {
    end_step();
    piece *sent = calloc(1, sizeof *sent + size), **link = &now.outboxes[now.rank];
    CHECK(sent && size <= STINTI_PIECE_SIZE);
    sent->to = to;
    sent->size = size;
    memcpy(sent->bytes, bytes, size);
    while (*link) link = &(*link)->next;
    *link = sent;
    return true;
}

static bool receive_piece(void *context STINTI_UNUSED, int from, void *bytes, size_t *size) {
    if (now.step.width != from - now.rank) {
        end_step();
        now.step = (merge_step){from - now.rank, cpu_seconds(), 0, held_bytes};
    }
    piece *received = now.outboxes[from];
    if (!received || received->to != now.rank) FAIL("rank %d would wait for %d for ever", now.rank, from);
    now.outboxes[from] = received->next;
    now.step.sent_bytes += *size = received->size;
    memcpy(bytes, received->bytes, *size);
    free(received);
    return true;
}

stinti_reduction simulate(const simulation *job) {
    stinti_reduction part = {
        .post = {send_piece, receive_piece, NULL}, .root = job->root, .ranks = job->ranks};
    now.job = job;
    CHECK(now.outboxes = calloc((size_t)job->ranks, sizeof(piece *)));
    for (now.rank = job->ranks - 1; now.rank >= job->root; now.rank--) {
        part.rank = now.rank;
        part.failure[0] = '\0';
        stinti_profile_init(&part.profile, &counted_pages);
        job->fill(&part.profile, now.rank);
        if (part.profile.arena.exhausted) stinti_note_failure(&part, now.rank, "out of memory");
        stinti_reduce(&part);
        end_step();
        if (now.rank > job->root) stinti_profile_release(&part.profile);
    }
    for (int rank = 0; rank < job->ranks; rank++)
        if (now.outboxes[rank]) FAIL("rank %d would wait for ever to send", rank);
    free(now.outboxes);
    return part;
}

void add_random_laps(stinti_profile *profile, uint32_t region, uint32_t component, int64_t typical,
                     int laps) {
    stinti_metric *metric = profile->arena.exhausted ? NULL : stinti_add_metric(profile, region, component);
    if (!metric) return;
    bool is_counter = profile->components.items[component].kind == STINT_COUNTER;
    for (int i = 0; i < laps; i++) {
        stinti_statistics lap =
            stinti_statistics_of(typical + (int64_t)random_below((uint64_t)typical / 4 + 1));
        stinti_statistics_merge(&metric->statistics, &lap);
        if (is_counter)
            stinti_histogram_add(&profile->arena, &metric->histogram, stinti_bucket_of(lap.sum), 1);
        if (!is_counter) metric->peak = stinti_max(metric->peak, lap.sum);
    }
    metric->sum = metric->statistics.sum;
    metric->self = is_counter ? metric->sum / 2 : 0;
    profile->regions.items[region].threads = 1;
    profile->regions.items[region].count = metric->statistics.laps;
}

void begin_rank(stinti_profile *profile, int rank) {
    static const stinti_column columns[] = {
        {.label = "wall_clock", .description = "Elapsed time", .unit = STINT_NANOSECONDS, .available = true},
        {.label = "page_rss",
         .kind = STINT_GAUGE,
         .scope = STINT_PROCESS,
         .unit = STINT_BYTES,
         .available = true,
         .total = 1 << 24}};
    for (size_t i = 0; i < STINTI_COUNT_OF(columns); i++) stinti_add_component(profile, &columns[i]);
    stinti_profile_add_text(profile, &profile->run.command, "./solver");
    profile->run.host = "node";
    profile->run.rank = rank;
    profile->run.pid = 1000 + rank;
    profile->run.processes = 1;
    profile->run.total.wall = 1000000000 + (int64_t)random_below(1000000000);
}
