/* The command describes components as the library does, so that the profiles of both merge and compare. */
#define STINT_IMPLEMENTATION /* only the runtime has the list of them */
#include <stint/stint.h>

#include "watched.h"

STINT_BUNDLE(shared, wall_clock, cpu_clock, user_clock, system_clock, peak_rss, page_rss, minor_faults,
             major_faults, voluntary_switches, involuntary_switches, read_chars, written_chars, read_bytes,
             written_bytes);

static void measure_itself(void) { STINT_SCOPE(shared, "main"); }

static void components_are_the_librarys(void) {
    CHECK_EQUAL(
        RUN("STINT_OUTPUT=inside.json", STINT, "run", "-o", "outside.json", SCENARIO(measure_itself)).status,
        0);
    const stinti_profile *inside = load_profile("inside.json"), *outside = load_profile("outside.json");
    CHECK_EQUAL(outside->components.count, inside->components.count);
    for (size_t i = 0; i < outside->components.count; i++) {
        const stinti_column *column = &outside->components.items[i],
                            *own = component_named(inside, column->label);
        failure_context = column->label;
        CHECK(column->kind == own->kind && column->scope == own->scope && column->unit == own->unit);
    }
}

static void a_file_need_not_describe_them(void) {
    for (size_t i = 0; i < STINTI_COUNT_OF(stinti_built_in); i++) {
        const stinti_definition *own = &stinti_built_in[i].definition;
        failure_context = own->label;
        write_file(
            "p.json",
            format_text("{\"format\": \"stint\", \"version\": 1, \"regions\": [{\"id\": 0, \"label\": \"a\", "
                        "\"count\": 1, \"metrics\": {\"%s\": {\"laps\": 1, \"sum\": 5}}}]}",
                        own->label));
        CHECK_EQUAL(RUN(STINT, "report", "-o", "q.json", "p.json").status, 0);
        const stinti_column *column = component_named(load_profile("q.json"), own->label);
        CHECK(column->kind == own->kind && column->scope == own->scope);
        CHECK_EQUAL(column->unit, own->unit == STINTI_TICKS ? STINT_NANOSECONDS : own->unit);
    }
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(components_are_the_librarys),
                                           NAMED(a_file_need_not_describe_them), NO_MORE};
    static const named_function scenarios[] = {NAMED(measure_itself), NO_MORE};
    return run_tests(argc, argv, tests, scenarios);
}
