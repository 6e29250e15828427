/* Subtracts one checkpoint's values from the next one's, and shows them. */
#include "values.h"

#include <stint/format/values.h>

#include <math.h>

enum { DIGITS = 3 };

interval_values subtract_values(const stinti_profile *before, stinti_profile *now, const uint32_t *matches) {
    static const stinti_noted nothing;
    interval_values list = {0};
    for (uint32_t i = 0; i < now->regions.count; i++) {
        for (const stinti_value *value = now->regions.items[i].values; value; value = value->next) {
            const uint32_t name = stinti_find_value_name(before, now->value_names.list.items[value->name]);
            const stinti_value *earlier = matches[i] == STINTI_NO_REGION
                                              ? NULL
                                              : stinti_find_value(&before->regions.items[matches[i]], name);
            const stinti_noted *to = &value->noted, *from = earlier ? &earlier->noted : &nothing;
            if (from->count > to->count || from->non_finite > to->non_finite) from = &nothing; /* a reset */
            interval_value *added = STINTI_APPEND(&now->arena, list);
            if (added)
                *added = (interval_value){i,
                                          (uint32_t)value->name,
                                          to->count - from->count,
                                          to->non_finite - from->non_finite,
                                          stinti_sum_since(from, to),
                                          stinti_value_figure(value, STINTI_VALUE_LAST)};
        }
    }
    return list;
}

typedef struct {
    const stinti_report *report;
    const interval_values *values;
    double seconds;
    size_t room;
} values_view;

static bool is_wanted(const stinti_report *report, const interval_value *value) {
    return !report->options.value ||
           !strcmp(report->options.value, report->profile->value_names.list.items[value->name]);
}

static void put_rows(stinti_table *table, void *context) {
    static const char *const titles[] = {"count/s", "sum/s", "mean", "last"};
    const values_view *view = context;
    const stinti_profile *profile = view->report->profile;
    uint32_t region = STINTI_NO_REGION;
    size_t room = view->room;
    for (const interval_value *value = view->values->items; room; value++) {
        if (!is_wanted(view->report, value)) continue;
        room--;
        if (value->region != region) stinti_path_row(table, profile, &profile->regions.items[value->region]);
        region = value->region;
        stinti_table_row(table, 1, profile->value_names.list.items[value->name], "",
                         value->count || value->non_finite ? STINTI_PLAIN : STINTI_FAINT);
        const double count = (double)value->count,
                     figures[] = {count / view->seconds, value->sum / view->seconds,
                                  value->count ? value->sum / count : NAN, value->last};
        for (size_t i = 0; i < STINTI_COUNT_OF(titles); i++) {
            stinti_buffer *cell = stinti_table_cell(table, NULL, titles[i], STINTI_ESSENTIAL);
            if (isfinite(figures[i]))
                stinti_put_real(cell, figures[i], DIGITS);
            else
                stinti_put_char(cell, '-');
        }
        stinti_tally_cell(table, "not finite", value->non_finite);
    }
}

void put_interval_values(stinti_report *report, const interval_values *values, int64_t length) {
    size_t wanted = 0;
    for (size_t i = 0; i < values->count; i++) wanted += is_wanted(report, &values->items[i]);
    values_view view = {report, values, (double)stinti_max(length, 1) / 1e9,
                        stinti_rows_to_show(report, wanted)};
    if (!wanted) return;
    stinti_report_table(report, "value", put_rows, &view);
    stinti_put_folding(report, view.room, view.room, wanted);
}
