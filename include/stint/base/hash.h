/* The hash behind every lookup of a label under its parent. */
#ifndef STINTI_BASE_HASH_H
#define STINTI_BASE_HASH_H

#include "compiler.h"

STINTI_ALWAYS_INLINE uint64_t stinti_hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

/* The last piece may overlap the one before it, so that no byte is read alone. */
STINTI_INLINE uint64_t stinti_hash_text(uint64_t seed, const char *text, size_t length) {
    uint64_t hash = (seed + length) * UINT64_C(0xd6e8feb86659fd93), word = 0;
    uint32_t halves[2];
    if (STINTI_LIKELY(length >= sizeof word)) {
        const char *last = text + length - sizeof word;
        do {
            __builtin_memcpy(&word, text, sizeof word);
            hash = stinti_hash_word(hash, word);
        } while ((text += sizeof word) < last);
        __builtin_memcpy(&word, last, sizeof word);
    } else if (length >= sizeof *halves) {
        __builtin_memcpy(&halves[0], text, sizeof *halves);
        __builtin_memcpy(&halves[1], text + length - sizeof *halves, sizeof *halves);
        word = (uint64_t)halves[0] << 32 | halves[1];
    } else if (length) {
        const unsigned char *bytes = (const unsigned char *)text;
        word = (uint64_t)(bytes[0] << 16 | bytes[length / 2] << 8 | bytes[length - 1]);
    }
    /* Numbered labels differ in their last bytes, which a multiplication only carries further up. */
    return stinti_hash_word(hash, word ^ word >> 40);
}

#endif
