/* The hash behind every lookup of a label under its parent. */
#ifndef STINTI_BASE_HASH_H
#define STINTI_BASE_HASH_H

#include "compiler.h"

STINTI_ALWAYS_INLINE uint64_t stinti_hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ (hash >> 32);
}

STINTI_INLINE uint64_t stinti_hash_text(uint64_t seed, const char *text, size_t length) {
    uint64_t hash = stinti_hash_word(seed, 0) + length, word = 0;
    for (; length >= sizeof word; text += sizeof word, length -= sizeof word) {
        __builtin_memcpy(&word, text, sizeof word);
        hash = stinti_hash_word(hash, word);
    }
    for (word = 0; length > 0; length--) word = word << 8 | (unsigned char)*text++;
    return stinti_hash_word(stinti_hash_word(hash, word), 0);
}

#endif
