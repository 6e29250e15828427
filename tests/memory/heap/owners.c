/* Checks who owns the followed blocks, against a model, in the way that its argument names. */
#include <stint/heap.h>

#include "expect.h"

#include <fenv.h>
#include <math.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-optin.portability.UnixAPI): the point of the tests */
STINT_BUNDLE(timer, wall_clock);

enum { USUAL_MEAN = 32 << 10, SEEDS = 100, OWNERS = 3, SLOTS = 20000 };

static const char *const labels[OWNERS] = {"first", "second", "third"};

static void restart(const char *mean, uint64_t seed) {
    stinti_arena used = stinti_blocks.arena;
    EXPECT(!stint_set("heap_sample", mean));
    EXPECT(stinti_begin_log());
    stinti_restart_sample(&stinti_user.sampler, seed << 32);
    stinti_arena_release(&used);
    STINTI_EACH_LEDGER (ledger) ledger->mark = ledger->peak = 0;
}

static stinti_owner *owner_named(const char *label) {
    STINT_SCOPE(timer, label);
    return stinti_owner_of(stint_here(), NULL);
}

static stinti_owner_estimates estimates(const char *label) {
    return stinti_estimates_of(owner_named(label), stinti_owners.peak);
}

static void count_block(stinti_followed_block *block, void *count) {
    *(int64_t *)count += block->owner != NULL;
}

static int64_t followed_blocks(void) {
    int64_t count = 0;
    stinti_each_followed(count_block, &count);
    return count;
}

static stinti_heap_totals sample_state(void) { return stinti_log_totals()->heap; }

static void *allocate_in(const char *label, size_t size) {
    STINT_SCOPE(timer, label);
    return opaque(malloc(size));
}

static void arithmetic(void) {
    for (uint32_t mean = 2; mean < UINT32_MAX / 5; mean *= 5) {
        for (size_t size = 0; size < (size_t)1 << 40; size = size * 3 + 1) {
            double chance = (double)stinti_chance_of(size, mean) / (double)STINTI_CERTAIN;
            EXPECT(fabs(chance / -expm1(-(double)(size + 1) / mean) - 1) < 1e-6);
        }
    }
    enum { DRAWS = 400000 };
    uint64_t random = 1;
    int64_t sum = 0, near = 0, far = 0;
    for (int i = 0; i < DRAWS; i++) {
        int64_t distance = stinti_draw_distance(&random, 1000);
        sum += distance, near += distance < 100, far += distance >= 3000;
    }
    EXPECT_WITHIN(sum / DRAWS, 993, 1006);
    EXPECT_WITHIN(near, DRAWS * -expm1(-0.1) * 0.98, DRAWS * -expm1(-0.1) * 1.02);
    EXPECT_WITHIN(far, DRAWS * exp(-3) * 0.97, DRAWS * exp(-3) * 1.03);
}

typedef struct {
    int64_t allocated, allocations, retained, blocks, at_peak;
} figures;

static struct {
    void *block;
    size_t size;
    int owner;
} slots[SLOTS];

static void empty_slots(void) {
    for (size_t i = 0; i < SLOTS; i++) free(slots[i].block);
    memset(slots, 0, sizeof slots);
}

/* The same calls whatever the sample: the heap grows, and then shrinks by half. */
static void run_model(figures truth[OWNERS]) {
    uint64_t random = 7;
    int64_t highest = 0;
    memset(truth, 0, OWNERS * sizeof *truth);
    for (int step = 0; step < 2 * SLOTS; step++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        size_t at = (random >> 33) % SLOTS, size = 2000 + (random >> 8) % (64u << (random >> 60) % 8);
        int owner = step / 50 % OWNERS, action = step > 3 * SLOTS / 2 ? 0 : (int)((random >> 24) % 5);
        STINT_SCOPE(timer, labels[owner]);
        truth[slots[at].owner].retained -= (int64_t)slots[at].size;
        truth[slots[at].owner].blocks -= slots[at].block != NULL;
        if (action != 1) free(slots[at].block);
        slots[at].block = opaque(action == 0   ? NULL
                                 : action == 1 ? realloc(slots[at].block, size)
                                 : action == 2 ? calloc(1, size)
                                               : malloc(size));
        slots[at].size = action ? size : 0;
        slots[at].owner = owner;
        if (!action) continue;
        truth[owner].allocated += (int64_t)size, truth[owner].retained += (int64_t)size;
        truth[owner].allocations++, truth[owner].blocks++;
        int64_t live = stint_heap_live.record();
        for (int i = 0; live > highest && i < OWNERS; i++) truth[i].at_peak = truth[i].retained;
        if (live > highest) highest = live;
    }
}

static void exact(void) {
    figures truth[OWNERS];
    restart("all", 1);
    run_model(truth);
    for (int i = 0; i < OWNERS; i++) {
        stinti_owner_estimates found = estimates(labels[i]);
        EXPECT_EQUAL(found.allocated.bytes, truth[i].allocated);
        EXPECT_EQUAL(found.allocated.blocks, truth[i].allocations);
        EXPECT_EQUAL(found.retained.bytes, truth[i].retained);
        EXPECT_EQUAL(found.retained.blocks, truth[i].blocks);
        EXPECT_EQUAL(found.at_peak.bytes, truth[i].at_peak);
        EXPECT(truth[i].at_peak > truth[i].retained);
        EXPECT_EQUAL(found.allocated.bytes_error + found.retained.blocks_error + found.at_peak.bytes_error,
                     0);
    }
    stinti_heap_totals state = sample_state();
    EXPECT(state.mean == STINTI_FOLLOW_ALL && !state.thinned_mean && !state.is_partial);
    empty_slots();
    EXPECT_EQUAL(followed_blocks(), 0);

    void *kept = allocate_in("refused", 100), *empty = allocate_in("empty", 0);
    EXPECT(!opaque(realloc(opaque(kept), opaque_size(SIZE_MAX / 2))));
    EXPECT_EQUAL(estimates("refused").retained.bytes, 100);
    EXPECT_EQUAL(estimates("empty").retained.blocks, empty != NULL);
    free(opaque(realloc(kept, opaque_size(0))));
    EXPECT_EQUAL(estimates("refused").retained.blocks, 0);

    restart("off", 1);
    allocate_in("off", 5000000);
    EXPECT_EQUAL(followed_blocks(), 0);
}

/* Over the seeds: the sum of an estimate's ratios to the truth, and of its misses in its own errors, squared.
 */
typedef struct {
    double ratios, misses;
} score;

static void add_score(score *sum, int64_t estimate, int64_t error, int64_t truth) {
    sum->ratios += (double)estimate / (double)truth;
    sum->misses += pow((double)(estimate - truth) / (double)error, 2);
}

static void expect_fair(score sum, int runs) {
    EXPECT_WITHIN(1000 * sum.ratios / runs, 980, 1020);
    EXPECT_WITHIN(100 * sum.misses / runs, 60, 160);
}

static void unbiased(void) {
    score scores[5] = {{0, 0}};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        figures truth[OWNERS];
        restart("32KiB", seed);
        run_model(truth);
        for (int i = 0; i < OWNERS; i++) {
            stinti_owner_estimates found = estimates(labels[i]);
            add_score(&scores[0], found.allocated.bytes, found.allocated.bytes_error, truth[i].allocated);
            add_score(&scores[1], found.allocated.blocks, found.allocated.blocks_error, truth[i].allocations);
            add_score(&scores[2], found.retained.bytes, found.retained.bytes_error, truth[i].retained);
            add_score(&scores[3], found.retained.blocks, found.retained.blocks_error, truth[i].blocks);
            add_score(&scores[4], found.at_peak.bytes, found.at_peak.bytes_error, truth[i].at_peak);
        }
        empty_slots();
        EXPECT(!estimates("first").retained.bytes && !estimates("first").retained.bytes_error);
    }
    for (size_t i = 0; i < STINTI_COUNT_OF(scores); i++) expect_fair(scores[i], SEEDS * OWNERS);
}

/* A fixed stride would fall on the same one of the two every time. */
static void periodic(void) {
    enum { ROUNDS = 3000, SMALL = 4095, LARGE = USUAL_MEAN - SMALL - 2 };
    score small = {0, 0}, large = {0, 0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        restart("32KiB", seed);
        for (int i = 0; i < ROUNDS; i++) free(allocate_in("small", SMALL)), free(allocate_in("large", LARGE));
        stinti_heap_estimate found = estimates("small").allocated;
        add_score(&small, found.bytes, found.bytes_error, ROUNDS * SMALL);
        found = estimates("large").allocated;
        add_score(&large, found.bytes, found.bytes_error, ROUNDS * LARGE);
    }
    expect_fair(small, SEEDS);
    expect_fair(large, SEEDS);
}

static void thinned(void) {
    enum { LIMIT = 2048, BLOCKS = 8000 };
    score bytes = {0, 0};
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        int64_t truth = 0;
        restart("all", seed);
        stinti_blocks.limit = LIMIT;
        timer region = timer_start("many");
        for (size_t i = 0; i < BLOCKS; truth += (int64_t)(16 + i++ % 200))
            slots[i].block = malloc(16 + i % 200);
        timer_stop(&region);
        stinti_heap_totals state = sample_state();
        stinti_owner_estimates found = estimates("many");
        EXPECT(state.thinned_mean > STINTI_FOLLOW_ALL && !state.is_partial);
        EXPECT_WITHIN(followed_blocks(), LIMIT / 4, LIMIT);
        EXPECT_EQUAL(found.allocated.bytes, truth);
        add_score(&bytes, found.retained.bytes, found.retained.bytes_error, truth);
        empty_slots();
        EXPECT_EQUAL(estimates("many").retained.bytes, 0);
    }
    expect_fair(bytes, SEEDS);
}

static void footprint(void) {
    restart("all", 1);
    for (int64_t count = 1; count <= 300000; count++) {
        opaque(malloc(24));
        if (count < 20000 || count % 1000) continue;
        size_t used = 0;
        for (stinti_chunk *chunk = stinti_blocks.arena.chunks; chunk; chunk = chunk->next)
            used += chunk->used;
        for (stinti_chunk *chunk = stinti_blocks.arena.blocks; chunk; chunk = chunk->next)
            used += chunk->size;
        EXPECT_WITHIN(used, 40 * count, 64 * count);
    }
}

static void *mailboxes[64];

/* Frees or grows what another thread has left. */
static void *swap_blocks(void *rounds) {
    STINT_SCOPE(timer, "swap");
    for (size_t i = 0; i != (size_t)rounds; i++) {
        void *block = STINTI_EXCHANGE(mailboxes[i * 7 % 64], malloc(100));
        free(i % 3 ? block : opaque(realloc(block, 3000)));
    }
    return NULL;
}

static void threads(void) {
    enum { THREADS = 4, ROUNDS = 30000 };
    pthread_t workers[THREADS];
    restart("all", 1);
    for (int i = 0; i < THREADS; i++) EXPECT(!pthread_create(&workers[i], NULL, swap_blocks, (void *)ROUNDS));
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i], NULL);
    stinti_owner_estimates found = estimates("swap");
    EXPECT_EQUAL(found.allocated.blocks, THREADS * (ROUNDS + ROUNDS / 3));
    EXPECT_EQUAL(found.retained.bytes, 64 * 100);
    for (int i = 0; i < 64; i++) free(mailboxes[i]);
    EXPECT_EQUAL(estimates("swap").retained.blocks, 0);
}

static volatile sig_atomic_t walks;

static void walk_table(int signal) { walks += signal && !stint_write("during.json"); }

/* Both come at any moment of a change to the table. */
static void forks_and_signals(void) {
    pthread_t worker;
    struct sigaction action = {.sa_handler = walk_table, .sa_flags = SA_RESTART};
    struct itimerval often = {{0, 5000}, {0, 5000}};
    restart("all", 1);
    void *inherited = allocate_in("parent", 1000);
    EXPECT(!pthread_create(&worker, NULL, swap_blocks, (void *)SIZE_MAX));
    for (int i = 0, status; i < 20; i++) {
        pid_t child = fork();
        if (!child) {
            EXPECT_EQUAL(estimates("parent").retained.bytes, 0);
            free(inherited);
            for (size_t slot = 0; slot < 2000; slot++) slots[slot].block = allocate_in("child", 100);
            EXPECT(!estimates("parent").retained.bytes && !sample_state().is_partial);
            EXPECT_EQUAL(estimates("child").retained.bytes, 200000);
            _exit(0);
        }
        EXPECT(waitpid(child, &status, 0) == child && !status);
    }
    EXPECT(!sigaction(SIGALRM, &action, NULL) && !setitimer(ITIMER_REAL, &often, NULL));
    while (walks < 50) swap_blocks((void *)100);
    EXPECT_EQUAL(estimates("parent").retained.bytes, 1000);
    _exit(0);
}

/* As if a handler had jumped out of malloc while that held every lock. */
static void stranded(void) {
    restart("all", 1);
    for (size_t i = 0; i < STINTI_SHARDS; i++) stinti_blocks.shards[i].is_locked = true;
    for (int i = 0; i < 1000; i++) free(allocate_in("stranded", 100));
    EXPECT(sample_state().is_partial);
}

/* Each live byte counts for the part of the run that it has lived. */
static void ages(void) {
    const int64_t hour = INT64_C(1000000000) * 3600;
    restart("all", 1);
    for (int i = 0; i < 100; i++) allocate_in("once", 1000), allocate_in("growing", 10);
    stinti_blocks.start -= hour;
    void *gone = allocate_in("growing", 5000);
    for (int i = 0; i < 100; i++) allocate_in("growing", 10);
    free(gone);
    EXPECT_WITHIN(stinti_age_of_owner(owner_named("once"), 2 * hour), 99000, 100000);
    EXPECT_WITHIN(stinti_age_of_owner(owner_named("growing"), 2 * hour), 1490, 1500);
}

/* The highest since each earlier time is one of the sizes since then, within a leaf of their highest. */
static void history(void) {
    enum { STEPS = 300 };
    int64_t times[STEPS], sizes[STEPS];
    uint64_t random = 1;
    for (int step = 0; step < STEPS; step++) {
        times[step] = stinti_cut_history();
        EXPECT_EQUAL(stinti_highest_live_since(times[step]), 0);
        sizes[step] = 1 + (int64_t)(stinti_next_random(&random) >> (18 + step % 100 / 3));
        stinti_record_live_size(sizes[step]);
        for (int64_t since = step, highest = 0; since >= 0; since--) {
            int64_t found = stinti_highest_live_since(times[since]), at = since;
            if (sizes[since] > highest) highest = sizes[since];
            EXPECT_WITHIN(found, highest - 65535, highest);
            while (at <= step && sizes[at] != found) at++;
            EXPECT(at <= step);
        }
    }
}

static void floating_point(void) {
    restart("1KiB", 1);
    stinti_blocks.limit = 256;
    feclearexcept(FE_ALL_EXCEPT);
    errno = EDOM;
    for (size_t i = 0; i < 5000; i++) slots[i].block = malloc(333);
    empty_slots();
    EXPECT(!fetestexcept(FE_ALL_EXCEPT) && errno == EDOM && sample_state().thinned_mean);
}

/* NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-optin.portability.UnixAPI) */

int main(int argc, char **argv) {
    EXPECT_EQUAL(argc, 2);
    WAY(arithmetic);
    WAY(exact);
    WAY(unbiased);
    WAY(periodic);
    WAY(thinned);
    WAY(footprint);
    WAY(threads);
    WAY(forks_and_signals);
    WAY(stranded);
    WAY(ages);
    WAY(history);
    WAY(floating_point);
    return 2;
}
