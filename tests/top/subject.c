/* A server that takes its orders on stdin, and answers each with a line:
 *
 *     work COUNT NANOSECONDS LABEL   laps of a scripted clock
 *     sleep COUNT NANOSECONDS LABEL  laps of wall_clock
 *     begin 0 0 LABEL, end 0 0 LABEL
 *     leak COUNT BYTES LABEL
 *     write 0 0 -                    a checkpoint
 */
#include <stint/heap.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int64_t script_now;
static char *volatile leaked;

static int64_t read_script(void) { return script_now; }

STINT_COMPONENT(script, STINT_COUNTER, STINT_THREAD, STINT_NANOSECONDS, read_script, "A scripted clock");
STINT_BUNDLE(scripted, script);
STINT_BUNDLE(timer, wall_clock);

static void work(const char *label, long amount) {
    STINT_SCOPE(scripted, label);
    script_now += amount;
}

static void rest(const char *label, long amount) {
    STINT_SCOPE(timer, label);
    if (amount) nanosleep(&(struct timespec){0, amount}, NULL);
}

static void leak(const char *label, long amount) {
    STINT_SCOPE(timer, label);
    leaked = malloc((size_t)amount);
    if (leaked) memset(leaked, 1, (size_t)amount);
}

int main(void) {
    for (char line[4096], *at; fgets(line, sizeof line, stdin); puts("done"), fflush(stdout)) {
        line[strcspn(line, "\n")] = '\0';
        long count = strtol(line + strcspn(line, " "), &at, 10), amount = strtol(at, &at, 10);
        const char *label = at + 1;
        if (!strncmp(line, "begin", 5)) stint_begin(label);
        if (!strncmp(line, "end", 3)) stint_end(label);
        if (!strncmp(line, "write", 5)) stint_write(NULL);
        while (count-- > 0) (*line == 'w' ? work : *line == 's' ? rest : leak)(label, amount);
    }
}
