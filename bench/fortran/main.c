/* A begin and an end from Fortran, against the same from C. For instructions instead of times:
 * bench/regions/instructions.sh bench_fortran */
#include "../figures.h"

#include <stint/stint.h>

#include <stdio.h>

void fortran_short(int laps), fortran_long(int laps), fortran_variable(int laps);

#define LOOP(name, label)                \
    static void name(int laps) {         \
        for (int i = 0; i < laps; i++) { \
            stint_begin(label);          \
            stint_end(label);            \
        }                                \
    }

static const char *volatile variable = "solve";
LOOP(c_short, "solve")
LOOP(c_long, "exchange_halo_cells")
LOOP(c_variable, variable)

static const struct {
    const char *name;
    void (*loops[2])(int laps);
} cases[] = {{"short literal", {c_short, fortran_short}},
             {"long literal", {c_long, fortran_long}},
             {"variable", {c_variable, fortran_variable}}};

enum { LAPS = 20000, ROUNDS = 101 };

__attribute__((noinline)) void counted_batch(void (*loop)(int laps)) {
    loop(LAPS);
    __asm__ volatile("");
}

int main(int argc, char **argv) {
    (void)argv;
    stint_set("output", "none");
    if (argc < 2) printf("%-20s %9s %9s %6s %7s\n", "Begin and end", "C", "Fortran", "ratio", "target");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        double times[2][ROUNDS];
        for (int language = 0; argc > 1 && language < 2; language++) {
            cases[i].loops[language](LAPS);
            counted_batch(cases[i].loops[language]);
            printf("%d|0|%s, %s\n", LAPS, language ? "Fortran" : "C", cases[i].name);
        }
        if (argc > 1) continue;
        for (int turn = 0; turn < 2 * ROUNDS; turn++) {
            double before = nanoseconds_by(CLOCK_THREAD_CPUTIME_ID);
            cases[i].loops[turn % 2](LAPS);
            times[turn % 2][turn / 2] = (nanoseconds_by(CLOCK_THREAD_CPUTIME_ID) - before) / LAPS;
        }
        double c = median(times[0], ROUNDS), fortran = median(times[1], ROUNDS);
        printf("%-20s %6.1f ns %6.1f ns %6.2f %7.1f%s\n", cases[i].name, c, fortran, fortran / c, 1.5,
               verdict(fortran / c, 1.5));
    }
}
