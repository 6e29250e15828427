/* Doubles in decimal, without printf, libm or floating point. */
#ifndef STINTI_FORMAT_REAL_H
#define STINTI_FORMAT_REAL_H

#include "../base/buffer.h"
#include "../base/real.h"
#include "../profile/statistics.h"

/* Digits for people, and those with which any double is read back as it was. */
enum { STINTI_SHOWN_DIGITS = 6, STINTI_EXACT_DIGITS = 17 };

/* Puts a finite number as "0.25", "1048576", "1e-9" or "3e15". It has the fewest digits that tell it from its
 * neighbours, but `most` at most; before the point of a number without an exponent, it has them all. */
STINTI_NEVER_INLINE void stinti_put_real(stinti_buffer *out, double number, int most) {
    enum { LOWEST_PLAIN = -4, HIGHEST_PLAIN = 11 };
    const uint64_t bits = stinti_bits_of(number), hidden = UINT64_C(1) << 52;
    int twos = (int)(bits >> 52 & 0x7ff), power = 0, count = 1;
    const uint64_t mantissa = (bits & (hidden - 1)) | (twos ? hidden : 0);
    if (bits >> 63) stinti_put_char(out, '-');
    if (!mantissa) {
        stinti_put_char(out, '0');
        return;
    }
    /* The number is scaled * 2^twos * 10^power. What the steps cut off is below 2^-100 of it. */
    stinti_wide scaled = mantissa, step = 1, digits;
    for (twos += !twos - 1075;; twos += twos < 0 ? 1 : -1) {
        for (; scaled >> 124; power++) scaled /= 10;
        for (; !(scaled >> 120); power--) scaled *= 10;
        if (!twos) break;
        scaled = twos < 0 ? scaled >> 1 : scaled << 1;
    }
    /* Nearly half way to the nearest neighbour, which below a power of two is twice as near. */
    stinti_wide slack = scaled / mantissa / (mantissa == hidden ? 4 : 2);
    slack -= slack >> 20;
    for (; step * 10 <= scaled + slack; power++) step *= 10;
    if (power >= most && power <= HIGHEST_PLAIN) most = power + 1;
    for (;; step /= 10, count++) {
        digits = (scaled + step / 2) / step;
        if (count == most || step < 10 || digits * step + slack - scaled < 2 * slack) break;
    }
    char text[24], *last = text + sizeof text, *first = last;
    for (uint64_t rest = (uint64_t)digits; rest; rest /= 10) *--first = (char)('0' + rest % 10);
    power += (int)(last - first) - count; /* rounding may have carried */
    while (last > first && last[-1] == '0') last--;
    const int shown = power >= LOWEST_PLAIN && power <= HIGHEST_PLAIN ? power : 0;
    for (int place = shown < 0 ? 0 : shown; place >= 0 || first < last; place--) {
        if (place == -1) stinti_put_char(out, '.');
        stinti_put_bytes(out, place <= shown && first < last ? first++ : "0", 1);
    }
    if (shown == power) return;
    stinti_put_char(out, 'e');
    stinti_put_integer(out, power);
}

#endif
