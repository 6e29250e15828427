/* What the profile file says, and what it leaves out. The command's tests read it back. */
#include "unit.h"

#include <stint/format/json.h>

TEST(one_lap_has_the_documented_keys_and_no_others) {
    stinti_profile profile;
    begin_run(&profile, 1000);
    profile.run.pid = 4121;
    uint32_t region = add_call(&profile, TOP, "main", 900);
    add_lap(&profile, region, PAGE_RSS, 4096)->peak = 2228224;
    stinti_put_json(capture(), &profile);
    assert_says(
        "{\"format\": \"stint\", \"version\": 1,\n \"run\": {\"command\": [\"./app\"], \"pid\": 4121, "
        "\"host\": null, \"rank\": null, \"ended\": \"exit\", \"total\": {\"wall\": 1000}");
    assert_says(
        "\n {\"id\": 0, \"parent\": null, \"label\": \"main\", \"count\": 1, \"threads\": 1, \"open\": 0, "
        "\"unfinished\": 0, \"metrics\": {\"wall_clock\": {\"laps\": 1, \"sum\": 900, \"self\": 900, "
        "\"min\": 900, \"max\": 900, \"mean\": 900, \"stddev\": 0, \"p50\": 900, \"p99\": 900}, "
        "\"page_rss\": {\"laps\": 1, \"sum\": 4096, \"min\": 4096, \"max\": 4096, \"mean\": 4096, "
        "\"stddev\": 0, \"peak\": 2228224}}}]}\n");
    stinti_profile_release(&profile);
}

TEST(what_was_not_measured_is_absent) {
    stinti_profile profile;
    begin_run(&profile, STINT_UNAVAILABLE);
    uint32_t region = stinti_add_region(&profile, TOP, "open");
    stinti_add_metric(&profile, region, PAGE_RSS)->peak = 7;
    add_lap(&profile, region, CPU, 0);
    profile.components.items[CPU].available = false;
    profile.components.items[CPU].remark = "no clock";
    profile.heap.reason = "static";
    stinti_put_json(capture(), &profile);
    assert_says("\"metrics\": {\"page_rss\": {\"laps\": 0, \"peak\": 7}}");
    assert_says("\"available\": false, \"reason\": \"no clock\"}");
    assert_says("\"memory\": {},\n \"heap_reason\": \"static\",\n");
    assert_omits("\"heap\"");
    assert_omits("-922");
    stinti_profile_release(&profile);
}

TEST(varied_laps_keep_their_exact_squares_and_buckets) {
    stinti_profile profile;
    begin_run(&profile, 0);
    add_call(&profile, TOP, "a", 3);
    add_call(&profile, TOP, "a", INT64_C(1) << 40);
    stinti_put_json(capture(), &profile);
    assert_says("\"squares\": \"1208925819614629174706185\", \"histogram\": [[3,1],[1099511627776,1]]");
    stinti_profile_release(&profile);
}

TEST(any_label_becomes_valid_text_and_keeps_its_bytes) {
    stinti_profile profile;
    begin_run(&profile, 0);
    add_call(&profile, TOP, "\"\\\n\033\x7f\xc2\x85\xe2\x80\xa8日", 1);
    add_call(&profile, TOP, "a\xff", 1);
    add_call(&profile, TOP, "a\\xff", 1);
    stinti_put_json(capture(), &profile);
    assert_says("\"label\": \"\\\"\\\\\\n\\u001b\\u007f\\u0085\\u2028日\", \"count\"");
    assert_says("\"label\": \"a\\\\xff\", \"label_hex\": \"61ff\", \"count\"");
    assert_says("\"label\": \"a\\\\xff\", \"count\"");
    stinti_profile_release(&profile);
}

int test_json(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_lap_has_the_documented_keys_and_no_others),
        cmocka_unit_test(what_was_not_measured_is_absent),
        cmocka_unit_test(varied_laps_keep_their_exact_squares_and_buckets),
        cmocka_unit_test(any_label_becomes_valid_text_and_keeps_its_bytes),
    };
    return cmocka_run_group_tests_name("json", tests, NULL, NULL);
}
