/* Attaches a pool, and takes blocks from it.
 *
 * Only its first window stays mapped, since address space may be limited, or locked into memory. The others
 * are made from that by mremap, which asks for no permission. So a process and its forks can go on taking
 * blocks, whatever rights they give up. */
#include "preload.h"

#include <stint/os/os.h>

#include <stdlib.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

/* Each window ends twice as far as the last, since a fork takes time for each mapping. */
enum { WINDOW = 4 << 20, WINDOWS = 9 };
_Static_assert((size_t)WINDOW << (WINDOWS - 1) == LARGE_POOL, "the last ends with the pool");

static size_t end_of_window(size_t index) { return (size_t)WINDOW << index; }
static size_t start_of_window(size_t index) { return index ? end_of_window(index - 1) : 0; }

static struct {
    pool_head *head;
    int id;
    pid_t command; /* 0 in another namespace of pids */
    uint32_t blocks, first_of_part;
    char *windows[WINDOWS];
} pool;

/* In another IPC namespace the id may be someone else's, so the token must be there too. */
static bool attach(int id, uint64_t token) {
    struct shmid_ds status;
    if (shmctl(id, IPC_STAT, &status) || (status.shm_segsz != LARGE_POOL && status.shm_segsz != SMALL_POOL))
        return false;
    pool_head *head = shmat(id, NULL, 0);
    if (head == MAP_FAILED) return false;
    if (head->token != token) {
        shmdt(head);
        return false;
    }
    munmap((char *)head + WINDOW, status.shm_segsz - WINDOW);
    madvise(head, WINDOW, MADV_DONTDUMP);
    pool.head = head;
    pool.id = id;
    pool.command = status.shm_cpid; /* as this process's namespace has it */
    pool.blocks = (uint32_t)(status.shm_segsz / STINTI_BLOCK_SIZE);
    pool.windows[0] = (char *)head;
    return true;
}

pool_head *attach_pool(const char *value, bool *is_in_namespace) {
    char *rest;
    uint64_t token = strtoull(value, &rest, 16);
    while (*rest == ',' && !attach((int)strtol(rest + 1, &rest, 10), token)) continue;
    *is_in_namespace = !pool.command;
    return pool.head;
}

/* A command that was killed has not closed it. */
bool is_pool_open(void) {
    if (pool.command && STINTI_SYSCALL(SYS_getppid, 0) > 0 && stinti_os_has_ended(pool.command))
        STINTI_POKE(pool.head->is_closed, true);
    return !STINTI_PEEK(pool.head->is_closed);
}

static char *window_at(size_t index) {
    char *window = STINTI_LOAD(pool.windows[index]);
    if (window || !is_pool_open()) return window;
    long start = STINTI_SYSCALL(SYS_mremap, pool.head, 0, end_of_window(index), MREMAP_MAYMOVE);
    if (stinti_error_of(start)) return NULL;
    char *fresh = (char *)start + start_of_window(index);
    STINTI_SYSCALL(SYS_munmap, start, start_of_window(index));
    if (STINTI_SWAP_IF(pool.windows[index], window, fresh)) return fresh;
    STINTI_SYSCALL(SYS_munmap, fresh, end_of_window(index) - start_of_window(index));
    return window;
}

void *take_block(uint32_t number) {
    pool_head *head = pool.head;
    uint32_t start = STINTI_LOAD(head->lowest_free);
    for (uint32_t at = start < FIRST_BLOCK ? FIRST_BLOCK : start;
         at < pool.blocks && !STINTI_PEEK(head->is_closed); at++) {
        uint64_t nobody = 0;
        if (STINTI_PEEK(head->takers[at])) continue;
        size_t offset = (size_t)at * STINTI_BLOCK_SIZE, index = 0;
        while (offset >= end_of_window(index)) index++;
        char *window = window_at(index);
        if (!window) break;
        if (!number) pool.first_of_part = at;
        if (!STINTI_SWAP_IF(head->takers[at], nobody, (uint64_t)pool.first_of_part << 32 | number)) continue;
        STINTI_SWAP_IF(head->lowest_free, start, at + 1);
        for (uint32_t seen = STINTI_LOAD(head->reached);
             seen < at && !STINTI_SWAP_IF(head->reached, seen, at);)
            continue;
        return window + (offset - start_of_window(index));
    }
    if (!number) STINTI_ADD(head->turned_away, 1);
    return NULL;
}

/* Capabilities would let the status be read, but exec may take them away. */
static bool is_admitted(void) {
    struct shmid_ds status;
    return !shmctl(pool.id, IPC_STAT, &status) &&
           (status.shm_perm.uid == geteuid() || status.shm_perm.cuid == geteuid());
}

bool clear_way_to_pool(void) {
    enum { WAKE = 1, WAIT = 0, TRIES = 50 };
    const stinti_timespec pause = stinti_timespec_of(20000000);
    uint32_t *knocking = &pool.head->knocking, user = geteuid();
    for (int i = 0; i < TRIES; i++) {
        uint32_t other = 0;
        errno = 0;
        if (is_admitted()) return true;
        if ((errno && errno != EACCES) || !user) break;
        if (STINTI_SWAP_IF(*knocking, other, user)) other = user;
        STINTI_SYSCALL(SYS_futex, knocking, WAKE, INT32_MAX);
        STINTI_SYSCALL(SYS_futex, knocking, WAIT, other, &pause);
    }
    return !errno; /* in a user namespace, the same user has another number */
}
