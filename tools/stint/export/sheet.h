/* The CSV of one profile or of many. Each is first shown to the sheet, which then has the columns of all. */
#ifndef STINT_EXPORT_SHEET_H
#define STINT_EXPORT_SHEET_H

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

typedef struct {
    stinti_profile columns; /* its components and the names of its values; its arena is the sheet's */
    stinti_text_set tags;
    uint32_t first;     /* the component that leads */
    bool has_spread[2]; /* among threads, and among ranks */
    bool has_level[STINTI_MAX_COMPONENTS];
    bool has_files, has_stacks;
    bool names_runs; /* each row says which profile it is from */
} sheet;

/* Release `columns` afterwards. */
void open_sheet(sheet *table);
void widen_sheet(sheet *table, const stinti_profile *profile);

void put_sheet_header(stinti_buffer *out, const sheet *table);
void put_sheet_rows(stinti_buffer *out, sheet *table, const stinti_profile *profile, const char *run);

/* The ends of those lines: levels, places in the source, values, tags and the run. */
void put_annex_titles(stinti_buffer *out, const sheet *table);
void put_annex(stinti_buffer *out, const sheet *table, const stinti_profile *profile,
               const stinti_region *region, const char *run);

/* A comma, and the title PREFIX LABEL _ NAME UNIT. */
void put_sheet_title(stinti_buffer *out, const char *prefix, const char *label, const char *name,
                     const char *unit);
const char *unit_in_title(const stinti_column *column);

#endif
