/* Moments, percentiles and the index of regions. */
#include "unit.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static int compare_laps(const void *a, const void *b) {
    int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

TEST(statistics_agree_with_the_sorted_laps) {
    static int64_t laps[2000];
    for (uint64_t seed = 0; seed < 200; seed++) {
        stinti_profile profile;
        seed_random(seed);
        begin_run(&profile, 0);
        uint32_t region = stinti_add_region(&profile, TOP, "a");
        size_t count = 1 + random_below(STINTI_COUNT_OF(laps));
        uint64_t octaves = 1 + random_below(48), floor = seed % 2 ? random_below(1000000000000) : 0;
        long double sum = 0, scatter = 0;
        for (size_t i = 0; i < count; i++) {
            laps[i] = (int64_t)(floor + random_below(UINT64_C(2) << random_below(octaves)));
            add_lap(&profile, region, WALL, laps[i]);
            sum += laps[i];
        }
        for (size_t i = 0; i < count; i++) scatter += powl(laps[i] - sum / count, 2);
        qsort(laps, count, sizeof *laps, compare_laps);
        const stinti_metric *metric = profile.regions.items[region].metrics;
        assert_true(fabsl(stinti_mean(&metric->statistics) - sum / count) <= 1);
        assert_true(fabsl(stinti_standard_deviation(&metric->statistics) - sqrtl(scatter / count)) <= 1);
        for (unsigned percent = 1; percent <= 100; percent += 7) {
            int64_t exact = laps[(count * percent + 99) / 100 - 1];
            assert_in_range(stinti_percentile(&metric->histogram, &metric->statistics, percent),
                            exact - exact / 50, exact + exact / 50);
        }
        stinti_profile_release(&profile);
    }
}

TEST(buckets_cover_every_value_once) {
    for (uint32_t bucket = 1; bucket < STINTI_OCTAVES * STINTI_OCTAVE; bucket++) {
        assert_int_equal(stinti_bucket_of(stinti_bucket_floor(bucket)), bucket);
        assert_int_equal(stinti_bucket_of(stinti_bucket_floor(bucket) - 1), bucket - 1);
    }
    assert_int_equal(stinti_bucket_of(INT64_MAX), STINTI_OCTAVES * STINTI_OCTAVE - 1);
}

TEST(no_laps_have_no_statistics) {
    const stinti_metric empty = {0};
    assert_int_equal(stinti_mean(&empty.statistics), STINT_UNAVAILABLE);
    assert_int_equal(stinti_standard_deviation(&empty.statistics), STINT_UNAVAILABLE);
    assert_int_equal(stinti_percentile(&empty.histogram, &empty.statistics, 50), STINT_UNAVAILABLE);
}

TEST(a_region_is_its_parent_and_its_text) {
    stinti_profile profile;
    char label[16];
    begin_run(&profile, 0);
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < 5000; i++) {
            snprintf(label, sizeof label, "job %u", i % 100);
            assert_int_equal(stinti_add_region(&profile, i / 100 - 1, label), i);
        }
    }
    assert_int_equal(stinti_find_region(&profile, 0, "job 7"), 107);
    assert_int_equal(stinti_find_region(&profile, 0, "job 100"), STINTI_NO_REGION);
    stinti_profile_release(&profile);
}

int test_statistics(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(statistics_agree_with_the_sorted_laps),
        cmocka_unit_test(buckets_cover_every_value_once),
        cmocka_unit_test(no_laps_have_no_statistics),
        cmocka_unit_test(a_region_is_its_parent_and_its_text),
    };
    return cmocka_run_group_tests_name("statistics", tests, NULL, NULL);
}
