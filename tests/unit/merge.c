/* Merging threads and runs. */
#include "unit.h"

#include <stint/format/json.h>
#include <stint/profile/merge.h>

#include <stdio.h>
#include <stdlib.h>

static void put_path(stinti_buffer *out, const stinti_profile *profile, uint32_t region) {
    for (; region != TOP; region = profile->regions.items[region].parent) {
        stinti_put_char(out, '/');
        stinti_put_label(out, profile->regions.items[region].label);
    }
}

static int compare_lines(const void *a, const void *b) {
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* All that the profile file holds, with paths in place of ids and its lines sorted. The caller frees it. */
static char *canonical(const stinti_profile *profile) {
    stinti_buffer *out = capture();
    stinti_json json = {out, false, false, profile};
    stinti_profile rest = *profile;
    rest.regions.count = rest.windows.count = 0;
    rest.memory.peak_region = rest.heap.peak_region = TOP;
    stinti_put_json(out, &rest);
    put_path(out, profile, profile->memory.peak_region);
    stinti_put(out, " and ");
    put_path(out, profile, profile->heap.peak_region);
    for (uint32_t i = 0; i < profile->regions.count; i++) {
        stinti_region region = profile->regions.items[i];
        region.parent = TOP;
        rest.regions.items = &region;
        stinti_put_char(out, '\n');
        put_path(out, profile, i);
        stinti_json_region(&json, &rest, 0);
    }
    for (size_t i = 0; i < profile->windows.count; i++) {
        stinti_window window = profile->windows.items[i];
        for (; window.entries.count > 0; window.entries.count--) {
            const stinti_window_entry *entry = &window.entries.items[window.entries.count - 1];
            stinti_put_phrase(out, "\n$n $n", (int64_t)window.first_step, entry->component);
            stinti_put_phrase(out, " $n $n", (int64_t)entry->count, entry->sum);
            stinti_put_phrase(out, " $n", entry->others, 0);
            put_path(out, profile, entry->region);
        }
        stinti_put_char(out, '\n');
        stinti_json_fields(&json, &window, stinti_window_fields);
    }
    static char *lines[4096];
    size_t count = 0;
    char *text = strdup(captured());
    for (char *line = strtok(text, "\n"); line; line = strtok(NULL, "\n")) lines[count++] = line;
    qsort(lines, count, sizeof *lines, compare_lines);
    out = capture();
    for (size_t i = 0; i < count; i++) {
        stinti_put(out, lines[i]);
        stinti_put_char(out, '\n');
    }
    free(text);
    return strdup(captured());
}

static void merge_and_release(stinti_profile *into, stinti_profile *from) {
    assert_true(stinti_merge_run(into, from, capture()));
    stinti_profile_release(from);
}

static void make_run(stinti_profile *profile, uint64_t seed, size_t rank) {
    seed_random(seed * 100 + rank);
    random_run(profile, (int64_t)rank);
}

TEST(any_order_and_grouping_of_runs_gives_the_same) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        stinti_profile runs[6], in_turn;
        size_t count = 2 + seed % 5;
        stinti_profile_init(&in_turn, &test_pages);
        for (size_t i = 0; i < count; i++) {
            make_run(&runs[i], seed, i);
            assert_true(stinti_merge_run(&in_turn, &runs[i], capture()));
        }
        for (; count > 1; count--) {
            size_t from = random_below(count), into = (from + 1 + random_below(count - 1)) % count;
            merge_and_release(&runs[into], &runs[from]);
            runs[from] = runs[count - 1];
        }
        char *expected = canonical(&in_turn), *actual = canonical(&runs[0]);
        size_t same = 0; /* a failure shows the difference, not a long common start */
        while (actual[same] && actual[same] == expected[same]) same++;
        if (actual[same] != expected[same])
            fail_msg("seed %d: %.200s\nis not %.200s", (int)seed, actual + same, expected + same);
        free(expected);
        free(actual);
        stinti_profile_release(&in_turn);
        stinti_profile_release(&runs[0]);
    }
}

TEST(one_run_comes_through_unchanged) {
    for (uint64_t seed = 0; seed < 100; seed++) {
        stinti_profile run, merged;
        make_run(&run, seed, 3);
        stinti_put_json(capture(), &run);
        char *expected = strdup(captured());
        stinti_profile_init(&merged, &test_pages);
        merge_and_release(&merged, &run);
        stinti_put_json(capture(), &merged);
        assert_string_equal(captured(), expected);
        free(expected);
        stinti_profile_release(&merged);
    }
}

TEST(ranks_give_the_union_of_their_trees) {
    stinti_profile merged, run;
    stinti_profile_init(&merged, &test_pages);
    for (int64_t rank = 0; rank < 4; rank++) {
        begin_run(&run, 10 * MS);
        run.run.rank = rank;
        run.memory.peak = run.components.items[PEAK_RSS].total = (rank == 2 ? 9 : 1) * MIB;
        run.components.items[CPU].total = 5 * MS;
        stinti_profile_add_text(&run, &run.run.command, rank ? "worker" : "leader");
        if (rank == 2) run.memory.peak_region = add_call(&run, TOP, "only here", MS);
        add_call(&run, TOP, "solve", (rank == 1 ? 5 : 1) * MS);
        merge_and_release(&merged, &run);
    }
    const stinti_region *solve = &merged.regions.items[0], *rare = &merged.regions.items[1];
    assert_int_equal(solve->ranks, 4);
    assert_memory_equal(&solve->metrics->ranks, &((stinti_spread){4, 8 * MS, MS, 5 * MS, 1}),
                        sizeof(stinti_spread));
    assert_in_range(stinti_percentile(&solve->metrics->histogram, &solve->metrics->statistics, 50), MS,
                    MS + MS / 50);
    assert_int_equal(rare->ranks, 1);
    assert_int_equal(rare->metrics->ranks.slowest, 2);
    assert_int_equal(merged.run.total.wall, 40 * MS);
    assert_int_equal(merged.run.rank, STINT_UNAVAILABLE);
    assert_string_equal(merged.run.command.items[1], "...");
    assert_int_equal(merged.components.items[CPU].total, 20 * MS);
    assert_int_equal(merged.components.items[PEAK_RSS].total, 9 * MIB);
    assert_int_equal(merged.memory.peak, 9 * MIB);
    assert_int_equal(merged.memory.peak_region, 1);
    stinti_profile_release(&merged);
}

TEST(a_component_that_differs_is_refused_and_nothing_changes) {
    stinti_profile merged, run;
    make_run(&merged, 1, 0);
    make_run(&run, 1, 1);
    run.components.items[PAGE_RSS].unit = STINT_EVENTS;
    char *before = canonical(&merged);
    assert_false(stinti_merge_run(&merged, &run, capture()));
    assert_string_equal(
        captured(),
        "component page_rss is a gauge of events here, but a gauge of bytes in an earlier profile");
    char *after = canonical(&merged);
    assert_string_equal(after, before);
    free(before);
    free(after);
    stinti_profile_release(&merged);
    stinti_profile_release(&run);
}

TEST(memory_does_not_grow_with_threads_or_runs) {
    stinti_profile process, job, one;
    char note[32];
    begin_run(&process, 0);
    stinti_profile_init(&job, &test_pages);
    make_run(&one, 2, 0);
    stinti_profile_add_text(&one, &one.run.notes, "");
    one.run.notes.items[0] = note;
    size_t settled = 0;
    for (int i = 0; i < 3000; i++) {
        if (i == 100) settled = mapped_bytes;
        snprintf(note, sizeof note, "note %04d", i);
        assert_true(stinti_merge_thread(&process, &one, i));
        assert_true(stinti_merge_run(&job, &one, capture()));
    }
    assert_int_equal(mapped_bytes, settled);
    assert_true(job.run.notes_cut);
    assert_int_equal(process.regions.items[0].threads, 3000);
    assert_int_equal(process.regions.items[0].metrics->threads.members, 3000);
    assert_int_equal(process.regions.items[0].ranks + process.run.notes.count + process.windows.count, 0);
    stinti_profile_release(&process);
    stinti_profile_release(&job);
    stinti_profile_release(&one);
}

TEST(threads_merged_earlier_keep_their_numbers) {
    stinti_profile process, retired, thread;
    begin_run(&process, 0);
    begin_run(&retired, 0);
    for (int64_t i = 1; i <= 3; i++) {
        begin_run(&thread, 0);
        add_call(&thread, TOP, "work", i == 2 ? 7 : i);
        assert_true(stinti_merge_thread(i < 3 ? &retired : &process, &thread, i));
        stinti_profile_release(&thread);
    }
    assert_true(stinti_merge_thread(&process, &retired, 99));
    assert_memory_equal(&process.regions.items[0].metrics->threads, &((stinti_spread){3, 11, 1, 7, 2}),
                        sizeof(stinti_spread));
    stinti_profile_release(&process);
    stinti_profile_release(&retired);
}

TEST(running_out_of_memory_is_reported_at_any_point) {
    stinti_profile run, merged;
    make_run(&run, 3, 0);
    for (uint32_t i = 0, parent = TOP; i < 500; i++) parent = add_call(&run, parent, "deep", MS);
    long allowed = 0;
    for (bool whole = false; !whole; allowed++) {
        make_run(&merged, 3, 1);
        mappings_left = allowed;
        whole = stinti_merge_run(&merged, &run, capture());
        mappings_left = -1;
        assert_string_equal(captured(), whole ? "" : "out of memory");
        stinti_put_json(capture(), &merged);
        assert_true(!whole || merged.regions.count > 500);
        stinti_profile_release(&merged);
    }
    assert_true(allowed > 3);
    stinti_profile_release(&run);
}

int test_merge(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_order_and_grouping_of_runs_gives_the_same),
        cmocka_unit_test(one_run_comes_through_unchanged),
        cmocka_unit_test(ranks_give_the_union_of_their_trees),
        cmocka_unit_test(a_component_that_differs_is_refused_and_nothing_changes),
        cmocka_unit_test(memory_does_not_grow_with_threads_or_runs),
        cmocka_unit_test(threads_merged_earlier_keep_their_numbers),
        cmocka_unit_test(running_out_of_memory_is_reported_at_any_point),
    };
    return cmocka_run_group_tests_name("merge", tests, NULL, NULL);
}
