/* The arena, the buffer, and numbers as text. */
#include "unit.h"

#include <stint/format/number.h>

#include <errno.h>
#include <math.h>
#include <stdio.h>

TEST(pieces_are_zeroed_aligned_and_apart) {
    stinti_arena arena = stinti_arena_on(&test_pages);
    size_t before = mapped_bytes;
    seed_random(1);
    for (int i = 0; i < 500; i++) {
        size_t size = 1 + random_below(i % 10 ? 100 : 40000);
        char *piece = stinti_allocate(&arena, size);
        assert_int_equal((uintptr_t)piece % 8, 0);
        assert_null(memchr(piece, 1, size));
        memset(piece, 1, size);
    }
    stinti_arena_release(&arena);
    assert_int_equal(mapped_bytes, before);
}

TEST(a_list_keeps_its_items_when_memory_runs_out) {
    stinti_arena arena = stinti_arena_on(&test_pages);
    STINTI_LIST(size_t) list = {0};
    mappings_left = 6;
    for (size_t *item; (item = STINTI_APPEND(&arena, list));) *item = list.count;
    mappings_left = -1;
    assert_true(arena.exhausted);
    assert_true(list.count > 1000);
    for (size_t i = 0; i < list.count; i++) assert_int_equal(list.items[i], i + 1);
    assert_null(stinti_allocate(&arena, SIZE_MAX));
    stinti_arena_release(&arena);
}

static int full_disk(void *calls, const char *bytes STINTI_UNUSED, size_t size STINTI_UNUSED) {
    ++*(int *)calls;
    return ENOSPC;
}

TEST(a_buffer_cuts_text_off_or_stops_at_its_first_error) {
    char bytes[6];
    stinti_buffer out = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_put(&out, "overflowing");
    assert_string_equal(stinti_buffer_text(&out), "overf");
    int calls = 0;
    out = stinti_buffer_on(bytes, sizeof bytes, full_disk, &calls);
    stinti_put(&out, "several flushes' worth");
    assert_int_equal(stinti_flush(&out), ENOSPC);
    assert_int_equal(calls, 1);
}

TEST(sums_and_rounding_saturate_short_of_unavailable) {
    assert_int_equal(stinti_saturating_add(INT64_MAX, 1), INT64_MAX);
    assert_int_equal(stinti_saturating_add(-INT64_MAX, -1), -INT64_MAX);
    assert_int_equal(stinti_round(-1e30), -INT64_MAX);
    assert_int_equal(stinti_round(-2.5), -3);
}

TEST(numbers_agree_with_printf) {
    char expected[64];
    seed_random(2);
    for (int i = 0; i < 5000; i++) {
        int64_t whole = (int64_t)random_below(UINT64_MAX) >> random_below(64);
        snprintf(expected, sizeof expected, "%jd", (intmax_t)whole);
        stinti_put_integer(capture(), whole);
        assert_string_equal(captured(), expected);

        double value =
            (double)(3 * (whole % 1000000) + 2) / 3 * (i % 2 ? 1 : -1); /* never a half, nor near 0 */
        int decimals = (int)random_below(5), width = (int)random_below(12);
        if (fabs(value) < 1) continue;
        snprintf(expected, sizeof expected, "%*.*f", width, decimals, value);
        stinti_put_fixed(capture(), value, decimals, width);
        assert_string_equal(captured(), expected);
    }
    stinti_buffer *out = capture();
    stinti_put_fixed(out, 0.05, 3, 0);
    stinti_put_fixed(out, -0.001, 1, 4);
    stinti_put_fixed(out, NAN, 1, 4);
    assert_string_equal(captured(), "0.050 0.0 n/a");
}

TEST(units_fit_the_value) {
    static const struct {
        int64_t amount;
        stint_unit unit;
        const char *text;
    } cases[] = {{0, STINT_NANOSECONDS, "0 ns"},
                 {999, STINT_NANOSECONDS, "999 ns"},
                 {9996, STINT_NANOSECONDS, "10.0 us"},
                 {999600, STINT_NANOSECONDS, "1.00 ms"},
                 {86400000 * MS, STINT_NANOSECONDS, "86400 s"},
                 {-4096, STINT_BYTES, "-4.00 KiB"},
                 {1023, STINT_BYTES, "1.00 KiB"},
                 {300 * MIB, STINT_BYTES, "300 MiB"},
                 {INT64_MAX, STINT_BYTES, "8.00 EiB"},
                 {999999, STINT_EVENTS, "999999"},
                 {34500000, STINT_EVENTS, "34.5 M"},
                 {STINT_UNAVAILABLE, STINT_BYTES, "n/a"}};
    for (size_t i = 0; i < STINTI_COUNT_OF(cases); i++) {
        stinti_put_amount(capture(), cases[i].amount, cases[i].unit);
        assert_string_equal(captured(), cases[i].text);
    }
    stinti_put_share(capture(), 1, 1000000);
    assert_string_equal(captured(), "<0.1%");
    stinti_put_phrase(capture(), "$n lap$s in $t", 1, 2 * MS);
    assert_string_equal(captured(), "1 lap in 2.00 ms");
}

int test_base(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pieces_are_zeroed_aligned_and_apart),
        cmocka_unit_test(a_list_keeps_its_items_when_memory_runs_out),
        cmocka_unit_test(a_buffer_cuts_text_off_or_stops_at_its_first_error),
        cmocka_unit_test(sums_and_rounding_saturate_short_of_unavailable),
        cmocka_unit_test(numbers_agree_with_printf),
        cmocka_unit_test(units_fit_the_value),
    };
    return cmocka_run_group_tests_name("base", tests, NULL, NULL);
}
