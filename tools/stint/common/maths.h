/* The little of libm that the command needs, because it links only libc. Good to about 14 digits. */
#ifndef STINT_COMMON_MATHS_H
#define STINT_COMMON_MATHS_H

/* Natural, of a finite number above 0. */
double logarithm(double value);

/* 0 for anything that is not above 0. */
double square_root(double value);

static inline double magnitude(double value) { return value < 0 ? -value : value; }
static inline double larger(double a, double b) { return a > b ? a : b; }
static inline double smaller(double a, double b) { return a < b ? a : b; }

#endif
