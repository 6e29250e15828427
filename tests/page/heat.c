/* A small simulation with something to see in every part of the page: it has threads, a passing spike of
 * memory, a history that grows, and a solver that needs more sweeps at each step. docs/page.png shows it. */
#include <stint/heap.h>
#include <stint/stint.h>

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

STINT_BUNDLE(perf, wall_clock, peak_rss);

enum { SIDE = 900, CELLS = SIDE * SIDE, STEPS = 24, WORKERS = 2 };

typedef struct {
    double *heat, *next, *conductivity;
    double *history[STEPS];
    stint_place solver;
    pthread_barrier_t turn; /* all pass it before a sweep, and again after it */
    bool finished;
} plate;

typedef struct {
    plate *plate;
    pthread_t thread;
    int first_row, end_row;
} strip;

static double *new_field(size_t cells) {
    double *field = malloc(cells * sizeof *field);
    if (!field) exit(1);
    for (size_t i = 0; i < cells; i++) field[i] = (double)(i * 7919 % 1009) / 1009;
    return field;
}

/* Averages a finer field, which is then let go. */
static void coarsen(double *into, size_t fineness) {
    double *fine = new_field(CELLS * fineness);
    for (size_t cell = 0; cell < CELLS; cell++) {
        double sum = 0;
        for (size_t part = 0; part < fineness; part++) sum += fine[part * CELLS + cell];
        into[cell] = sum / (double)fineness;
    }
    free(fine);
}

static void read_mesh(plate *p) {
    STINT_FUNCTION(perf);
    p->heat = new_field(CELLS);
    p->next = new_field(CELLS);
    p->conductivity = new_field(CELLS);
    coarsen(p->heat, 8);
}

static void refine_mesh(plate *p) {
    STINT_FUNCTION(perf);
    coarsen(p->conductivity, 18);
}

static void assemble(plate *p) {
    STINT_FUNCTION(perf);
    coarsen(p->conductivity, 2);
}

static void smooth(plate *p, int first_row, int end_row) {
    STINT_SCOPE_AT(perf, p->solver, "smooth");
    const double *heat = p->heat;
    for (int i = first_row * SIDE; i < end_row * SIDE; i++) {
        double around = (heat[i - 1] + heat[i + 1] + heat[i - SIDE] + heat[i + SIDE]) / 4;
        p->next[i] = heat[i] + (around - heat[i]) / (1 + p->conductivity[i]);
    }
}

static void *work(void *argument) {
    const strip *s = argument;
    for (;;) {
        pthread_barrier_wait(&s->plate->turn);
        if (s->plate->finished) return NULL;
        smooth(s->plate, s->first_row, s->end_row);
        pthread_barrier_wait(&s->plate->turn);
    }
}

static double residual(const plate *p) {
    STINT_FUNCTION(perf);
    double sum = 0;
    for (int i = 0; i < CELLS; i++) sum += (p->next[i] - p->heat[i]) * (p->next[i] - p->heat[i]);
    return sum;
}

static void solve(plate *p, int sweeps) {
    STINT_FUNCTION(perf);
    p->solver = stint_here();
    for (int sweep = 0; sweep < sweeps; sweep++) {
        pthread_barrier_wait(&p->turn);
        pthread_barrier_wait(&p->turn);
        if (residual(p) < 1e-12) return;
        double *old = p->heat;
        p->heat = p->next;
        p->next = old;
    }
}

static void keep_history(plate *p, int step) {
    STINT_FUNCTION(perf);
    p->history[step] = new_field(CELLS / 3);
    for (int i = 0; i < CELLS / 3; i++) p->history[step][i] = p->heat[3 * i];
}

int main(void) {
    static plate p;
    STINT_FUNCTION(perf);
    read_mesh(&p);
    strip strips[WORKERS];
    if (pthread_barrier_init(&p.turn, NULL, WORKERS + 1)) exit(1);
    for (int i = 0, rows = (SIDE - 2) / WORKERS; i < WORKERS; i++) {
        strips[i] = (strip){.plate = &p, .first_row = 1 + i * rows, .end_row = 1 + (i + 1) * rows};
        if (pthread_create(&strips[i].thread, NULL, work, &strips[i])) exit(1);
    }
    for (int step = 0; step < STEPS; step++) {
        perf lap = perf_start("time_step");
        if (step == STEPS * 2 / 3) refine_mesh(&p);
        assemble(&p);
        solve(&p, 6 + step / 2);
        keep_history(&p, step);
        perf_stop(&lap);
        stint_mark();
    }
    p.finished = true;
    pthread_barrier_wait(&p.turn);
    for (int i = 0; i < WORKERS; i++) pthread_join(strips[i].thread, NULL);
    return 0;
}
