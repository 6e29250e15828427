/* Finds the records of a log. It believes nothing in the bytes, which may change meanwhile. */
#ifndef STINTI_WEIGHTS_CURSOR_H
#define STINTI_WEIGHTS_CURSOR_H

#include "../format/label.h"
#include "estimates.h"

typedef struct {
    const uint64_t *words; /* STINTI_BLOCK_WORDS of them */
    uint32_t number;
} stinti_block_view;

/* Goes through blocks whose numbers rise. Starts as zeroes but for them. */
typedef struct {
    const stinti_block_view *blocks;
    size_t count, block, at;
    /* The record that was found last. */
    uint32_t id;
    unsigned kind;
    const uint64_t *words;
    size_t size;
} stinti_log_cursor;

STINTI_LOCAL stinti_log_cursor stinti_cursor_in_log(const stinti_block_view *blocks, size_t count) {
    stinti_log_cursor cursor = {blocks, count, 0, 0, 0, 0, NULL, 0};
    return cursor;
}

STINTI_HOT bool stinti_next_logged(stinti_log_cursor *cursor) {
    for (; cursor->block < cursor->count; cursor->block++, cursor->at = 0) {
        const stinti_block_view *block = &cursor->blocks[cursor->block];
        for (; cursor->at < STINTI_BLOCK_WORDS; cursor->at++) {
            uint64_t tag = STINTI_LOAD(block->words[cursor->at]), words = tag >> 32 & 0xffff;
            if ((uint32_t)tag != (uint64_t)block->number * STINTI_BLOCK_WORDS + cursor->at + 1 ||
                (uint32_t)tag <= cursor->id || !words || cursor->at + words > STINTI_BLOCK_WORDS)
                continue;
            cursor->id = (uint32_t)tag;
            cursor->kind = (unsigned)(tag >> 48);
            cursor->words = block->words + cursor->at + 1;
            cursor->size = (size_t)(words - 1) * 8;
            cursor->at += (size_t)words;
            return true;
        }
    }
    return false;
}

/* Copies the record if it is of that kind. Each word is read once, and whole. */
STINTI_HOT bool stinti_take_logged(const stinti_log_cursor *cursor, unsigned kind, void *copy, size_t size) {
    if (cursor->kind != kind || cursor->size < size) return false;
    for (size_t at = 0; at < size; at += 8) {
        uint64_t word = STINTI_PEEK(cursor->words[at / 8]);
        memcpy((char *)copy + at, &word, size - at < 8 ? size - at : 8);
    }
    return true;
}

/* The text after a record of that size, which was taken. Never NULL. */
STINTI_LOCAL const char *stinti_logged_text(const stinti_log_cursor *cursor, size_t size,
                                            stinti_arena *arena) {
    const char *text = stinti_copy_text(arena, (const char *)cursor->words + size, cursor->size - size);
    return text ? text : "";
}

/* Zeroes if the log has none. */
STINTI_LOCAL void stinti_read_totals(const stinti_block_view *blocks, size_t count,
                                     stinti_logged_totals *totals) {
    stinti_log_cursor cursor = stinti_cursor_in_log(blocks, count ? 1 : 0);
    if (!stinti_next_logged(&cursor) ||
        !stinti_take_logged(&cursor, STINTI_LOGGED_TOTALS, totals, sizeof *totals))
        memset(totals, 0, sizeof *totals);
    int64_t *const figures[][2] = {{&totals->samples.interval, &totals->samples.peak_resident},
                                   {&totals->heap.is_counted, &totals->heap.inherited}};
    for (size_t i = 0; i < STINTI_COUNT_OF(figures); i++)
        for (char *at = (char *)figures[i][0]; at <= (char *)figures[i][1]; at += sizeof(int64_t))
            *(int64_t *)(void *)at = stinti_plausible(*(int64_t *)(void *)at);
    totals->heap.reason[sizeof totals->heap.reason - 1] = '\0';
}

/* False if the record is not a module. Its texts are in the arena. */
STINTI_LOCAL bool stinti_take_module(const stinti_log_cursor *cursor, stinti_arena *arena,
                                     stinti_stacks_module *module) {
    stinti_logged_module logged;
    char digits[2 * sizeof logged.build_id + 1];
    if (!stinti_take_logged(cursor, STINTI_LOGGED_MODULE, &logged, sizeof logged)) return false;
    stinti_buffer id = stinti_buffer_on(digits, sizeof digits, NULL, NULL);
    for (size_t i = 0; i < logged.build_id_size && i < sizeof logged.build_id; i++)
        stinti_put_hex(&id, "", (unsigned char)logged.build_id[i], 2);
    module->path = stinti_logged_text(cursor, sizeof logged, arena);
    module->build_id = id.size ? stinti_copy_text(arena, digits, id.size) : NULL;
    return true;
}

#endif
