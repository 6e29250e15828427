/* A logarithm and a square root. */
#include "maths.h"

double logarithm(double value) {
    const double of_two = 0.6931471805599453;
    int octaves = 0;
    for (; value > 1.5; octaves++) value /= 2;
    for (; value < 0.75 && value > 0; octaves--) value *= 2;
    /* ln x = 2 artanh((x - 1) / (x + 1)), whose series is short this near to 1. */
    double ratio = (value - 1) / (value + 1), power = ratio, sum = 0;
    for (int odd = 1; odd < 22; odd += 2) {
        sum += power / odd;
        power *= ratio * ratio;
    }
    return 2 * sum + octaves * of_two;
}

/* Newton's method, which falls steadily from any start above the root. */
double square_root(double value) {
    if (!(value > 0)) return 0;
    for (double root = larger(value, 1);;) {
        double next = (root + value / root) / 2;
        if (!(next < root)) return root;
        root = next;
    }
}
