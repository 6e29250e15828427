/* A section that no part of stint knows is written, read, merged, shown and sent from rank to rank. */
#include "simulation.h"
#include "support.h"

#include "common/pages.h"
#include "read/parse.h"

#include <stint/format/json.h>
#include <stint/format/text.h>

#include <stdlib.h>

typedef enum { QUIET, LOUD } volume;

typedef struct {
    uint32_t region, thread;
    int64_t rank, time;
} stall;

typedef struct {
    const char *name;
    STINTI_LIST(uint32_t) regions;
} group;

typedef struct {
    int64_t longest;
    uint64_t lost, merges;
    volume level;
    STINTI_LIST(stall) waits;
    STINTI_LIST(group) groups;
} toy;

static const char *const volume_names[] = {"quiet", "loud", NULL};
static const stinti_field wait_fields[] = {STINTI_FIELD(stall, region, REGION, 0),
                                           STINTI_FIELD(stall, thread, NUMBER, 0),
                                           STINTI_FIELD(stall, time, FIGURE, STINTI_REQUIRED),
                                           STINTI_FIELD(stall, rank, RANK, 0), STINTI_LAST_FIELD};
static const stinti_field region_value[] = {STINTI_VALUE(REGION), STINTI_LAST_FIELD};
static const stinti_field group_fields[] = {STINTI_FIELD(group, name, TEXT, STINTI_REQUIRED),
                                            STINTI_ITEMS(group, regions, VALUES, 0, region_value),
                                            STINTI_LAST_FIELD};
static const stinti_field toy_fields[] = {
    STINTI_FIELD(toy, longest, FIGURE, STINTI_MERGE_HIGHEST),
    STINTI_FIELD(toy, lost, TALLY, STINTI_MERGE_ADD),
    STINTI_FIELD(toy, merges, TALLY, 0),
    STINTI_NESTED(toy, level, CHOICE, STINTI_MERGE_HIGHEST, volume_names),
    STINTI_ITEMS(toy, waits, ROWS, STINTI_MERGE_ADD, wait_fields),
    STINTI_ITEMS(toy, groups, LIST, STINTI_MERGE_ADD, group_fields),
    STINTI_LAST_FIELD};

static void merge_toys(const stinti_merger *merger, void *ours, const void *theirs) {
    (void)merger;
    ((toy *)ours)->merges += ((const toy *)theirs)->merges + 1;
}

static void show_toy(stinti_report *report, const void *data, unsigned views) {
    if (views & (STINTI_VIEW_STACKS | STINTI_VIEW_DEFAULT))
        stinti_put_phrase(report->out, "The longest wait took $t.\n", ((const toy *)data)->longest, 0);
}

static const char *check_toy(stinti_profile *profile, void *data) {
    (void)profile;
    return ((toy *)data)->longest < 0 ? "a wait cannot be negative" : NULL;
}

static const stinti_section_type toy_type = {"toy",    sizeof(toy), toy_fields,         merge_toys,
                                             show_toy, check_toy,   STINTI_VIEW_STACKS, 0};

static unsigned ranks_with_toy;

/* Odd ranks number their regions the other way round. A rank waits in "send" for as long as its number. */
static void fill(stinti_profile *profile, int rank) {
    begin_rank(profile, rank);
    stinti_add_region(profile, STINTI_NO_REGION, rank % 2 ? "send" : "work");
    stinti_add_region(profile, STINTI_NO_REGION, "work");
    uint32_t send = stinti_add_region(profile, STINTI_NO_REGION, "send");
    if (!(ranks_with_toy >> rank & 1)) return;
    toy *data = stinti_add_section(profile, &toy_type);
    if (!data) return;
    CHECK(data == stinti_add_section(profile, &toy_type));
    CHECK_EQUAL(data->longest, STINT_UNAVAILABLE);
    data->longest = rank;
    data->lost = 10;
    data->level = rank == 3 ? LOUD : QUIET;
    stall *row = STINTI_APPEND(&profile->arena, data->waits);
    group *added = STINTI_APPEND(&profile->arena, data->groups);
    uint32_t *member = added ? STINTI_APPEND(&profile->arena, added->regions) : NULL;
    if (!row || !member) return;
    *row = (stall){send, 0, STINT_UNAVAILABLE, rank};
    added->name = stinti_profile_text(profile, "\"quoted\"\n");
    *member = send;
}

static char text[1 << 16];

static const char *json_of(const stinti_profile *profile) {
    stinti_buffer out = stinti_buffer_on(text, sizeof text, NULL, NULL);
    stinti_put_json(&out, profile);
    return format_text("%s", stinti_buffer_text(&out));
}

/* Gives the reader's complaint, or "". */
static const char *parse(const char *file, stinti_profile *profile) {
    json_reader json;
    stinti_profile_init(profile, &system_pages);
    json_from_memory(&json, file, strlen(file));
    parse_profile(&json, profile, (const stinti_section_type *const[]){&toy_type, NULL});
    json_release(&json);
    return format_text("%s", json.error);
}

static void check_toy_of_ranks(const stinti_profile *profile) {
    const toy *data = stinti_find_section(profile, &toy_type);
    int count = __builtin_popcount(ranks_with_toy);
    unsigned seen = 0;
    CHECK(data);
    CHECK_EQUAL(profile->sections.count, 1);
    CHECK_EQUAL(data->longest, 31 - __builtin_clz(ranks_with_toy));
    CHECK_EQUAL(data->lost, 10 * count);
    CHECK_EQUAL(data->merges, count - 1);
    CHECK_EQUAL(data->level, ranks_with_toy >> 3 & 1);
    CHECK_EQUAL(data->waits.count, count);
    for (int i = 0; i < count; i++) {
        const stall *row = &data->waits.items[i];
        CHECK_TEXT(profile->regions.items[row->region].label, "send");
        CHECK_EQUAL(row->rank, row->time);
        CHECK_TEXT(data->groups.items[i].name, "\"quoted\"\n");
        CHECK_EQUAL(data->groups.items[i].regions.items[0], row->region);
        seen |= 1U << row->rank;
    }
    CHECK_EQUAL(seen, ranks_with_toy);
}

static void it_is_written_and_read(void) {
    stinti_profile profile, again;
    ranks_with_toy = 4;
    stinti_profile_init(&profile, &system_pages);
    fill(&profile, 2);
    const char *file = json_of(&profile);
    CHECK_CONTAINS(file,
                   "\"toy\": {\"longest\": 2, \"lost\": 10, \"level\": \"quiet\", \"waits\": [[1,0,2]], ");
    CHECK_TEXT(parse(file, &again), "");
    CHECK_TEXT(json_of(&again), file);
}

static void a_file_may_number_its_regions_freely_but_not_wrongly(void) {
    static const char *const cases[][2] = {
        {"\"waits\": [[70, 0, 5, null, \"newer\"]]", ""},
        {"\"waits\": [[1, 0, 5]]", "\"toy\" names the region 1, which is no region's id"},
        {"\"waits\": [[70, 0]]", "a row of \"waits\" lacks its time"},
        {"\"groups\": [{}]", "an item of \"groups\" lacks the key \"name\""},
        {"\"waits\": []}, \"toy\": {\"longest\": -1", "a wait cannot be negative"}};
    for (size_t i = 0; i < STINTI_COUNT_OF(cases); i++) {
        stinti_profile profile;
        CHECK_TEXT(
            parse(format_text(
                      "{\"format\": \"stint\", \"version\": 1, \"toy\": {\"longest\": 1, %s}, \"regions\": "
                      "[{\"id\": 70, \"label\": \"send\", \"count\": 1}]}",
                      cases[i][0]),
                  &profile),
            cases[i][1]);
        if (!i) CHECK_EQUAL(((toy *)stinti_find_section(&profile, &toy_type))->waits.items[0].region, 0);
    }
}

static void it_is_merged_and_sent_whichever_ranks_have_it(void) {
    enum { RANKS = 6 };
    const simulation job = {0, RANKS, fill, NULL};
    for (ranks_with_toy = 1; ranks_with_toy < 1 << RANKS; ranks_with_toy++) {
        failure_context = format_text("ranks %#x", ranks_with_toy);
        stinti_profile all, one;
        stinti_buffer why = stinti_buffer_on(text, sizeof text, NULL, NULL);
        stinti_profile_init(&all, &system_pages);
        for (int rank = 0; rank < RANKS; rank++) {
            stinti_profile_init(&one, &system_pages);
            fill(&one, rank);
            CHECK(stinti_merge_run(&all, &one, &why));
            stinti_profile_release(&one);
        }
        check_toy_of_ranks(&all);
        CHECK_EQUAL(count_text(json_of(&all), "Only some of the merged runs have"),
                    ranks_with_toy != (1 << RANKS) - 1);
        stinti_profile_release(&all);

        stinti_reduction root = simulate(&job);
        CHECK_TEXT(root.failure, "");
        if (ranks_with_toy & 1) check_toy_of_ranks(&root.profile);
        CHECK_TEXT(parse(json_of(&root.profile), &all), "");
        check_toy_of_ranks(&all);
        stinti_profile_release(&all);
        stinti_profile_release(&root.profile);
        CHECK_EQUAL(held_bytes, 0);
    }
}

static void it_is_shown_when_it_is_wanted(void) {
    static const unsigned views[] = {STINTI_VIEW_TREE, STINTI_DEFAULT_VIEWS, STINTI_VIEW_STACKS};
    for (ranks_with_toy = 0; ranks_with_toy <= 4; ranks_with_toy += 4) {
        stinti_profile profile;
        stinti_profile_init(&profile, &system_pages);
        fill(&profile, 2);
        for (size_t i = 0; i < STINTI_COUNT_OF(views); i++) {
            stinti_buffer out = stinti_buffer_on(text, sizeof text, NULL, NULL);
            stinti_put_text(&out, &profile, views[i], NULL);
            CHECK_EQUAL(count_text(stinti_buffer_text(&out), "The longest wait took 2 ns."),
                        i && ranks_with_toy);
            CHECK_EQUAL(count_text(text, "has no stacks"), i == 2 && !ranks_with_toy);
        }
    }
}

int main(int argc, char **argv) {
    static const named_function tests[] = {
        NAMED(it_is_written_and_read), NAMED(a_file_may_number_its_regions_freely_but_not_wrongly),
        NAMED(it_is_merged_and_sent_whichever_ranks_have_it), NAMED(it_is_shown_when_it_is_wanted), NO_MORE};
    return run_tests(argc, argv, tests, NULL);
}
