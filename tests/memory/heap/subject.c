/* Uses the heap in the way that its argument names, and checks its own counts. */
#include "expect.h"

#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

STINT_BUNDLE(heap, heap_allocated, heap_allocations, heap_live);
STINT_BUNDLE(timer, wall_clock);

/* NOLINTBEGIN(clang-analyzer-unix.Malloc,clang-analyzer-optin.portability.UnixAPI): the point of the tests */
void *pvalloc(size_t size);
void mi_version(void) __attribute__((weak)), tc_version(void) __attribute__((weak));

enum { MANY = 3000, THREADS = 4, KIB = 1024 };

static int64_t usable(void *block) { return (int64_t)malloc_usable_size(block); }

static void *early_block, *earliest_block;
static void allocate_earliest(void) { earliest_block = opaque(malloc(111)); }
__attribute__((used,
               section(".preinit_array"))) static void (*const before_constructors)(void) = allocate_earliest;
__attribute__((constructor(101))) static void allocate_early(void) { early_block = opaque(calloc(2, 111)); }

static void churn(int times) {
    for (int i = 0; i < times; i++) free(opaque(malloc(24)));
}

static void *aligned_to(size_t alignment, void *block) {
    EXPECT(block && (uintptr_t)opaque(block) % alignment == 0);
    return block;
}

static void call_each_function(void) {
    size_t page = (size_t)getpagesize();
    void *posix = NULL;
    counts before = counts_now();
    EXPECT_EQUAL(posix_memalign(&posix, 256, 500), 0);
    char *blocks[] = {malloc(100),
                      calloc(20, 10),
                      realloc(opaque(NULL), 300),
                      reallocarray(NULL, 4, 100),
                      aligned_to(256, posix),
                      aligned_to(64, aligned_alloc(64, 640)),
                      aligned_to(128, memalign(128, 700)),
                      aligned_to(page, valloc(800)),
                      strdup(opaque("12345678")),
                      malloc(0)};
    int64_t live = 0;
    for (size_t i = 0; i < STINTI_COUNT_OF(blocks); i++) live += usable(opaque(blocks[i]));
    expect_since(before, 3649, 10, live);
    for (size_t i = 0; i < 200; i++) EXPECT_EQUAL(blocks[1][i], 0);
    memset(blocks[0], 'x', 100);
    blocks[0] = opaque(realloc(opaque(realloc(blocks[0], 1000000)), 50));
    EXPECT_EQUAL(blocks[0][49], 'x');
    for (size_t i = 0; i < STINTI_COUNT_OF(blocks); i++) free(blocks[i]);
    free(opaque(NULL));
    expect_since(before, 3649 + 1000050, 12, 0);
}

#define EXPECT_REFUSED(call) (errno = 0, EXPECT(!opaque(call)), EXPECT_EQUAL(errno, ENOMEM))

static void fail_each_function(void) {
    size_t huge = opaque_size(SIZE_MAX / 2 + 2);
    char *block = opaque(strdup(opaque("kept")));
    void *untouched = block;
    counts before = counts_now();
    /* Not every allocator sets errno. */
    EXPECT(!opaque(malloc(huge)));
    EXPECT_REFUSED(calloc(huge, 2));
    EXPECT(!opaque(calloc(1, huge)));
    EXPECT(!opaque(realloc(opaque(block), huge)));
    EXPECT_REFUSED(reallocarray(opaque(block), huge, 2));
    EXPECT_REFUSED(pvalloc(opaque_size(SIZE_MAX)));
    EXPECT(!opaque(memalign(64, huge)));
    EXPECT_EQUAL(posix_memalign(&untouched, 64, huge), ENOMEM);
    EXPECT_EQUAL(posix_memalign(&untouched, opaque_size(24), 8), EINVAL);
    EXPECT(untouched == block && !strcmp(block, "kept"));
    expect_since(before, 0, 0, 0);

    /* Some allocators free the block, and others leave an empty one. */
    int64_t size = usable(block);
    block = opaque(realloc(block, opaque_size(0)));
    expect_since(before, 0, block != NULL, usable(block) - size);
    free(block);

    before = counts_now();
    free(aligned_to((size_t)getpagesize(), pvalloc(1)));
    expect_since(before, getpagesize(), 1, 0);
}

/* A thread's first calls and its later ones are counted in different ways. */
static void family(void) {
    STINT_SCOPE(heap, "family");
    for (int round = 0; round < 2; round++) {
        call_each_function();
        fail_each_function();
        errno = EDOM;
        churn(MANY);
        EXPECT_EQUAL(*(int *)opaque(&errno), EDOM);
    }
    counts before = counts_now();
    int64_t early = usable(early_block) + usable(earliest_block);
    EXPECT(before.live == STINT_UNAVAILABLE || before.live >= early);
    free(early_block);
    free(earliest_block);
    expect_since(before, 0, 0, -early);
}

/* What any tool that watches malloc accepts. */
static void plain(void) {
    STINT_SCOPE(heap, "plain");
    call_each_function();
    churn(MANY);
}

/* Random calls inside nested regions, against a model of the live size. */
static void follow_model(int depth, int64_t *live, int64_t *outer_peak) {
    static void *blocks[64];
    static uint64_t random = 1;
    int64_t peak = *live;
    heap region = heap_start(depth % 2 ? "odd" : "even");
    for (int step = 0; step < 12; step++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        void **block = &blocks[random >> 58];
        size_t size = 1 + (random >> 20) % (1u << (random >> 50) % 18);
        int action = (int)((random >> 40) % 4);
        if (!action) {
            if (depth) follow_model(depth - 1, live, &peak);
            continue;
        }
        *live -= usable(*block);
        if (action < 3) free(*block);
        *block = opaque(action == 1 ? NULL : action == 2 ? malloc(size) : realloc(*block, size));
        *live += usable(*block);
        if (*live > peak) peak = *live;
    }
    heap_stop(&region);
    EXPECT_EQUAL(stint_heap_live.record(), *live);
    EXPECT_EQUAL(region.heap_live.peak, peak);
    if (peak > *outer_peak) *outer_peak = peak;
}

static pthread_barrier_t barrier;

static pthread_t start_thread(void *(*work)(void *), void *argument) {
    pthread_t thread;
    EXPECT_EQUAL(pthread_create(&thread, NULL, work, argument), 0);
    return thread;
}

static void *work_and_wait(void *times) {
    churn((int)(intptr_t)times);
    void *block = opaque(malloc(5000));
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return block;
}

static void *work_briefly(void *times) {
    churn((int)(intptr_t)times);
    return opaque(malloc(3000));
}

/* One thread has come and gone and another is idle. Prints the peak of the run. */
static void peaks_beside(intptr_t idle_threads_calls) {
    pthread_join(start_thread(work_briefly, (void *)(intptr_t)MANY), NULL);
    pthread_barrier_init(&barrier, NULL, 2);
    start_thread(work_and_wait, (void *)idle_threads_calls);
    pthread_barrier_wait(&barrier);
    int64_t live = stint_heap_live.record(), peak = live;
    for (int round = 0; round < 20; round++) follow_model(4, &live, &peak);
    dprintf(1, "%lld\n", (long long)peak);
}

static void peaks(void) { peaks_beside(10); }
static void peaks_beside_busy(void) { peaks_beside(MANY); }

static void *shared_blocks[THREADS][MANY];

/* Each thread frees its neighbour's blocks. */
static void *pass_blocks(void *number) {
    intptr_t own = (intptr_t)number;
    pthread_barrier_wait(&barrier);
    heap region = heap_start("worker");
    for (int i = 0; i < MANY; i++) shared_blocks[own][i] = malloc(1000);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < MANY; i++) free(shared_blocks[(own + 1) % THREADS][i]);
    heap_stop(&region);
    EXPECT_EQUAL(region.heap_allocated.accum, MANY * 1000);
    EXPECT_EQUAL(region.heap_allocations.accum, MANY);
    EXPECT(region.heap_live.peak >= MANY * 1000);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    return NULL;
}

static void threads(void) {
    pthread_t workers[THREADS];
    pthread_barrier_init(&barrier, NULL, THREADS + 1);
    for (intptr_t i = 0; i < THREADS; i++) workers[i] = start_thread(pass_blocks, (void *)i);
    heap all = heap_start("all");
    int64_t before = stint_heap_live.record(), highest = before;
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS * MANY; i++) highest += usable(shared_blocks[i % THREADS][i / THREADS]);
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    heap_stop(&all);
    EXPECT_EQUAL(stint_heap_live.record(), before);
    EXPECT_WITHIN(all.heap_live.peak, highest - THREADS * 128 * KIB, highest + THREADS * 128 * KIB);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i], NULL);
}

static void *spike(void *size) {
    churn(MANY);
    free(opaque(malloc((size_t)size)));
    return NULL;
}

static void *stop_region(void *region) { return heap_stop((heap *)region), NULL; }

static void expect_spike(const heap *region, int64_t before, int64_t size, int64_t tolerance) {
    void *block = opaque(malloc((size_t)size));
    int64_t peak = before + usable(block);
    free(block);
    EXPECT_WITHIN(region->heap_live.peak, peak - tolerance, peak + tolerance + 4 * KIB);
}

/* A region sees what other threads did while it was open, and nothing that they did before. */
static void spikes_elsewhere(void) {
    static const int64_t sizes[] = {9000000, 20000, 3000000, 300000};
    pthread_join(start_thread(spike, (void *)1), NULL);
    for (int64_t is_busy = 0; is_busy < 2; is_busy++) {
        int64_t before = stint_heap_live.record(), tolerance = is_busy ? (64 + 2 * 128) * KIB : 4 * KIB;
        heap outer = heap_start("outer"), inner[STINTI_COUNT_OF(sizes)];
        for (size_t i = 0; i < STINTI_COUNT_OF(sizes); i++) {
            inner[i] = heap_start("inner");
            pthread_join(start_thread(spike, (void *)sizes[i]), NULL);
            heap_stop(&inner[i]);
        }
        heap_stop(&outer);
        expect_spike(&outer, before, sizes[0], tolerance);
        for (size_t i = 0; i < STINTI_COUNT_OF(sizes); i++)
            expect_spike(&inner[i], before, sizes[i], tolerance);

        heap moved = heap_start_async("moved");
        free(opaque(malloc(30000)));
        heap later = heap_start("later");
        heap_stop(&later);
        pthread_join(start_thread(stop_region, &moved), NULL);
        expect_spike(&moved, before, 30000, 4 * KIB);
        churn(MANY);
    }
}

static void *hold_and_wait(void *unused) {
    for (int round = 0; round < 3; round++) {
        churn(MANY / 2);
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
        opaque(malloc(1000));
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
    }
    return unused;
}

/* Readings stop visiting idle threads, and must still see their next call. */
static void idle_crowd(void) {
    enum { CROWD = 70 };
    int64_t each = usable(opaque(malloc(1000)));
    pthread_barrier_init(&barrier, NULL, CROWD + 1);
    for (int i = 0; i < CROWD; i++) start_thread(hold_and_wait, NULL);
    for (int round = 0; round < 3; round++) {
        pthread_barrier_wait(&barrier);
        for (int i = 0; i < 5; i++) stint_heap_live.record();
        heap region = heap_start("crowd");
        pthread_barrier_wait(&barrier);
        pthread_barrier_wait(&barrier);
        heap_stop(&region);
        EXPECT_EQUAL(region.heap_live.accum, CROWD * each);
        if (round < 2) pthread_barrier_wait(&barrier);
    }
}

enum { SPIKE = 2000 * KIB };

static void *spike_in_regions(void *base) {
    int64_t tolerance = (64 + (THREADS + 1) * 128) * KIB, lowest = *(int64_t *)base + SPIKE;
    for (int lap = 0; lap < 3000; lap++) {
        heap outer = heap_start("outer");
        free(opaque(malloc(SPIKE)));
        heap inner = heap_start("inner");
        churn(3);
        heap_stop(&inner);
        heap_stop(&outer);
        EXPECT_WITHIN(outer.heap_live.peak, lowest - tolerance, lowest + (THREADS - 1) * SPIKE + tolerance);
        EXPECT_WITHIN(inner.heap_live.peak, 0, lowest + (THREADS - 2) * SPIKE + tolerance);
    }
    return NULL;
}

static void racing_regions(void) {
    pthread_t workers[THREADS];
    int64_t base = stint_heap_live.record();
    for (int i = 0; i < THREADS; i++) workers[i] = start_thread(spike_in_regions, &base);
    for (int i = 0; i < THREADS; i++) pthread_join(workers[i], NULL);
}

static void many_regions(void) {
    for (int lap = 0; lap < 20000; lap++) {
        STINT_SCOPE(heap, "lap");
        churn(1);
    }
}

#ifdef __GLIBC__
static void leave(int signal) { exit(!signal); } /* NOLINT(bugprone-signal-handler,cert-*) */

/* malloc_stats writes while it has the allocator's lock, and is the one such function that can be made to
 * raise a signal there: its pipe is broken. */
static void exit_in_allocator(int flags) {
    struct sigaction action = {.sa_handler = leave, .sa_flags = flags};
    int ends[2];
    plain();
    EXPECT(!pipe(ends) && !close(ends[0]) && !sigaction(SIGPIPE, &action, NULL));
    stderr = fdopen(ends[1], "w");
    EXPECT(stderr && !setvbuf(stderr, NULL, _IONBF, 0));
    malloc_stats();
    _Exit(1);
}

static void exits_in_allocator(void) { exit_in_allocator(0); }
static void exits_in_allocator_unblocked(void) { exit_in_allocator((int)(SA_NODEFER | SA_RESETHAND)); }
#endif

static pthread_key_t key;

/* Runs in every round of destructors, so also after stint's own. */
static void allocate_while_leaving(void *block) {
    counts before = counts_now();
    free(opaque(malloc(10)));
    EXPECT_EQUAL(counts_now().calls - before.calls, 1);
    pthread_setspecific(key, block);
}

static void *live_briefly(void *unused) {
    EXPECT_EQUAL(stint_heap_allocated.record(), 0);
    churn(3);
    pthread_setspecific(key, &key);
    return unused;
}

static void short_threads(void) {
    pthread_key_create(&key, allocate_while_leaving);
    for (int i = 0; i < 100; i++) pthread_join(start_thread(live_briefly, NULL), NULL);
    int64_t live = stint_heap_live.record(), resident = stint_page_rss.record();
    for (int i = 0; i < 5000; i++) pthread_join(start_thread(live_briefly, NULL), NULL);
    EXPECT_EQUAL(stint_heap_live.record(), live);
    /* mimalloc and tcmalloc themselves keep memory for each thread that allocates so late. */
    if (!mi_version && !tc_version) EXPECT_WITHIN(stint_page_rss.record(), 0, resident + 400 * KIB);
}

static void *churn_for_ever(void *unused) {
    for (;;) churn(MANY);
    return unused;
}

static void forks(void) {
    free(opaque(malloc(50000000)));
    start_thread(churn_for_ever, NULL);
    for (int i = 0, status; i < 20; i++) {
        pid_t child = fork();
        if (!child) {
            STINT_SCOPE(heap, "child");
            counts before = counts_now();
            churn(MANY);
            expect_since(before, MANY * 24, MANY, 0);
            exit(0);
        }
        EXPECT(waitpid(child, &status, 0) == child && !status);
    }
}

/* Frees nine blocks in ten. */
static void fragments(void) {
    enum { COUNT = 100 * KIB };
    static void *blocks[COUNT];
    STINT_SCOPE(timer, "main");
    timer load = timer_start("load");
    for (int i = 0; i < COUNT; i++) blocks[i] = opaque(memset(malloc(1000), 1, 1000));
    timer_stop(&load);
    STINT_SCOPE(timer, "prune");
    for (int i = 0; i < COUNT; i++)
        if (i % 10 != 9) free(blocks[i]);
}

static void overflow(void) {
    char *block = opaque(malloc(10));
    /* glibc takes a wrong guard byte for a distance, and a short one can lead it to a byte that passes. */
    unsigned char *guard = (unsigned char *)block + opaque_size(10);
    *guard = *guard == 255 ? 254 : 255;
    free(opaque(block));
}

/* NOLINTEND(clang-analyzer-unix.Malloc,clang-analyzer-optin.portability.UnixAPI) */

static void only_allocates(void) {
    STINT_SCOPE(heap, "churn");
    for (int i = 0; i < 300000; i++) {
        void *volatile block = malloc(32);
        free(block);
    }
}

int main(int argc, char **argv) {
    EXPECT_EQUAL(argc, 2);
    WAY(family);
    WAY(plain);
    WAY(only_allocates);
    WAY(peaks);
    WAY(peaks_beside_busy);
    WAY(threads);
    WAY(short_threads);
    WAY(forks);
    WAY(fragments);
    WAY(overflow);
    WAY(spikes_elsewhere);
    WAY(idle_crowd);
    WAY(racing_regions);
    WAY(many_regions);
#ifdef __GLIBC__
    WAY(exits_in_allocator);
    WAY(exits_in_allocator_unblocked);
#endif
    return 2;
}
