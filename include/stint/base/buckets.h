/* The buckets of every histogram. Values below 64 have one each; above that, each power of two has 32, so the
 * middle of a bucket is within 1.6% of any value in it. */
#ifndef STINTI_BASE_BUCKETS_H
#define STINTI_BASE_BUCKETS_H

#include "compiler.h"

enum { STINTI_OCTAVE_BITS = 5, STINTI_OCTAVE = 1 << STINTI_OCTAVE_BITS, STINTI_OCTAVES = 59 };

STINTI_ALWAYS_INLINE uint32_t stinti_bucket_of(int64_t value) {
    uint64_t magnitude = value > 0 ? (uint64_t)value : 0;
    uint32_t shift = (uint32_t)(63 - STINTI_OCTAVE_BITS - __builtin_clzll(magnitude | STINTI_OCTAVE));
    return shift * STINTI_OCTAVE + (uint32_t)(magnitude >> shift);
}

STINTI_LOCAL uint32_t stinti_bucket_shift(uint32_t bucket) {
    return bucket < STINTI_OCTAVE ? 0 : bucket / STINTI_OCTAVE - 1;
}

STINTI_LOCAL int64_t stinti_bucket_floor(uint32_t bucket) {
    uint32_t shift = stinti_bucket_shift(bucket);
    return (int64_t)(bucket - shift * STINTI_OCTAVE) << shift;
}

STINTI_LOCAL int64_t stinti_bucket_middle(uint32_t bucket) {
    return stinti_bucket_floor(bucket) + ((INT64_C(1) << stinti_bucket_shift(bucket)) >> 1);
}

#endif
