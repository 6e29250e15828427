/* Doubles by their bits, which -ffast-math cannot reason away. */
#ifndef STINTI_BASE_REAL_H
#define STINTI_BASE_REAL_H

#include "compiler.h"

STINTI_ALWAYS_INLINE uint64_t stinti_bits_of(double number) {
    uint64_t bits;
    __builtin_memcpy(&bits, &number, sizeof bits);
#if __FINITE_MATH_ONLY__
    __asm__("" : "+r"(bits));
#endif
    return bits;
}

STINTI_ALWAYS_INLINE double stinti_real_of(uint64_t bits) {
    double number;
    __builtin_memcpy(&number, &bits, sizeof number);
    return number;
}

STINTI_ALWAYS_INLINE bool stinti_is_finite(double number) {
    return (stinti_bits_of(number) >> 52 & 0x7ff) != 0x7ff;
}

#endif
