/* GPTLpr's file as a script reads it, and what is left of a timer that misses a stop. */
#include "support.h"

#include <gptl.h>

#include <unistd.h>

#define OK(call) CHECK_EQUAL(call, 0)

static void give(const char *parent, const char *name, double seconds) {
    OK(GPTLstart(parent));
    OK(GPTLstartstop_val(name, seconds));
    OK(GPTLstop(parent));
}

static const char *printed(void) {
    OK(GPTLpr_file("timing"));
    return read_file("timing");
}

/* As GPTL's scripts do: the first line after the thread's heading that has the name behind a blank or a star.
 * Gives "" if there is none. */
static const char *cell(const char *text, int thread, const char *name, const char *heading) {
    const char *section = strstr(text, format_text("\nStats for thread %d:\n", thread));
    CHECK(section);
    char *lines, *words, *line = strtok_r(format_text("%s", strchr(section + 1, '\n')), "\n", &lines);
    int column = 0;
    for (char *word = strtok_r(line, " ", &words); !word || strcmp(word, heading) != 0;
         word = strtok_r(NULL, " ", &words)) {
        if (!word) FAIL("there is no column %s", heading);
        column++;
    }
    while ((line = strtok_r(NULL, "\n", &lines)) && strncmp(line, "Stats for", 9) != 0) {
        char *word = strchr(" *", *line) ? strtok_r(line + 1, " ", &words) : NULL;
        if (!word || strcmp(word, name) != 0) continue;
        for (; word && column-- >= 0;) word = strtok_r(NULL, " ", &words);
        return word ? word : "";
    }
    return "";
}

static void *work(void *unused) {
    OK(GPTLstartstop_val("solve", 0.25));
    return unused;
}

static void each_thread_has_its_own_figures(void) {
    pthread_t thread;
    OK(GPTLinitialize());
    give("total", "solve", 1.5);
    give("total", "solve", 0.5);
    OK(pthread_create(&thread, NULL, work, NULL));
    OK(pthread_join(thread, NULL));
    const char *text = printed();
    CHECK_TEXT(cell(text, 0, "solve", "Called"), "2");
    CHECK_TEXT(cell(text, 0, "solve", "Recurse"), "-");
    CHECK_TEXT(cell(text, 0, "solve", "Wall"), "2.000");
    CHECK_BETWEEN(strtod(cell(text, 0, "solve", "max"), NULL), 1.49, 1.51);
    CHECK_BETWEEN(strtod(cell(text, 0, "solve", "min"), NULL), 0.49, 0.51);
    CHECK_TEXT(cell(text, 1, "solve", "Wall"), "0.250");
    CHECK_TEXT(cell(text, 1, "solve", "Wallclock"), "0.250");
    CHECK_CONTAINS(text, "\n001 solve        1     -       0.250");
    CHECK_CONTAINS(text, "\nSUM solve        3     -       2.250");
    /* stint's own table follows, and has this row. */
    CHECK_CONTAINS(text, "\n# total ");
    CHECK_TEXT(cell(text, 1, "total", "Wall"), "");
}

static void options_choose_the_columns(void) {
    OK(GPTLsetoption(GPTLcpu, 1));
    OK(GPTLsetoption(GPTLpercent, 1));
    OK(GPTLsetoption(GPTLoverhead, 0));
    OK(GPTLinitialize());
    OK(GPTLstartstop_val("total", 4));
    OK(GPTLstartstop_val("part\033", 1));
    for (int i = 0; i < 3; i++) OK(GPTLstart("again"));
    for (int i = 0; i < 3; i++) OK(GPTLstop("again"));
    OK(GPTLstart("running"));
    const char *text = printed();
    CHECK_CONTAINS(
        text, " Called  Recurse     usr       sys  usr+sys     Wall      max      min %_of_tota Wallclock\n");
    CHECK_TEXT(cell(text, 0, "part\\x1b", "%_of_tota"), "25.00");
    CHECK_TEXT(cell(text, 0, "total", "usr"), "-");
    CHECK_TEXT(cell(text, 0, "again", "Called"), "3");
    CHECK_TEXT(cell(text, 0, "again", "Recurse"), "2");
    CHECK_CONTAINS(text, "\n! running ");
}

static void the_print_method_chooses_among_parents(void) {
    static const char *const expected[] = {"b", "a", "c", "b", "abc"};
    for (int method = 0; method <= GPTLfull_tree; method++) {
        if (method) OK(GPTLsetoption(GPTLprint_method, method));
        OK(GPTLinitialize());
        for (const char *parent = "abbc"; *parent; parent++) give(format_text("%c", *parent), "shared", 1);
        const char *text = printed(), *parents = "";
        for (const char *at = text, *line = at; (at = strchr(at, '\n')); line = ++at)
            if (!strncmp(at, "\n*   shared        4     -       4.000", 38))
                parents = format_text("%s%c", parents, line[2]);
        CHECK_TEXT(parents, expected[method]);
        CHECK_CONTAINS(text, "for thread 0:\n       1 a\n       2 b\n       1 c\n       4   shared\n");
        OK(GPTLfinalize());
    }
}

static void timers_inside_each_other_in_turn_are_listed(void) {
    OK(GPTLsetoption(GPTLprint_method, GPTLlast_parent));
    OK(GPTLinitialize());
    give("a", "b", 1);
    give("b", "a", 1);
    CHECK_TEXT(cell(printed(), 0, "a", "Called"), "2");
    CHECK_TEXT(cell(printed(), 0, "b", "Called"), "2");
}

/* The arguments: the calls that miss their stop, and whether each call has a parent of its own, or CPU time.
 */
static void missing_stops(void) {
    bool has_own_parent = strchr(scenario_argument(1), 'p');
    OK(GPTLsetoption(GPTLcpu, !!strchr(scenario_argument(1), 'c')));
    OK(GPTLinitialize());
    for (int call = 0; call < 10; call++) {
        if (has_own_parent || !call) OK(GPTLstart("step"));
        OK(GPTLstart("solve"));
        usleep(2000);
        if (!strchr(scenario_argument(0), '0' + call)) OK(GPTLstop("solve"));
        if (has_own_parent || call == 9) OK(GPTLstop("step"));
    }
    OK(GPTLpr_file("p.json"));
    printed();
}

static void a_missed_stop_loses_only_its_own_lap(void) {
    static const char *const misses[] = {"0", "4", "9", "126"}, *const kinds[] = {"", "p", "c", "pc"};
    for (size_t i = 0; i < 16; i++) {
        int64_t missed = (int64_t)strlen(misses[i / 4]);
        outcome run = RUN(SCENARIO(missing_stops), misses[i / 4], kinds[i % 4]);
        CHECK_EQUAL(run.status, 0);
        CHECK_CONTAINS(run.err, "\"step\" was stopped before its inner timer \"solve\"");
        const stinti_profile *profile = load_profile("p.json");
        const stinti_metric *wall = metric_at(profile, "step/solve", "wall_clock");
        CHECK_EQUAL(region_at(profile, "step/solve")->count, 10);
        CHECK_EQUAL(region_at(profile, "step/solve")->unfinished, missed);
        CHECK_EQUAL(wall->statistics.laps, 10 - missed);
        CHECK_BETWEEN(wall->sum, 1.99e6 * (double)(10 - missed),
                      metric_at(profile, "step", "wall_clock")->sum);
        CHECK_EQUAL(strtol(cell(read_file("timing"), 0, "solve", "Called"), NULL, 10), 10 - missed);
        CHECK_TEXT(cell(read_file("timing"), 0, "solve", "Recurse"), "-");
    }
}

int main(int argc, char **argv) {
    static const named_function tests[] = {
        NAMED(each_thread_has_its_own_figures),        NAMED(options_choose_the_columns),
        NAMED(the_print_method_chooses_among_parents), NAMED(timers_inside_each_other_in_turn_are_listed),
        NAMED(a_missed_stop_loses_only_its_own_lap),   NO_MORE};
    static const named_function scenarios[] = {NAMED(missing_stops), NO_MORE};
    return run_tests(argc, argv, tests, scenarios);
}
