/* Cells of CSV (RFC 4180), in which users' text stays text. */
#ifndef STINT_COMMON_CSV_H
#define STINT_COMMON_CSV_H

#include <stint/base/buffer.h>
#include <stint/profile/profile.h>

/* Opens the quotes of a cell that will begin with `text`. Any number of put_csv_text follow, and a quote. */
void open_csv_text(stinti_buffer *out, const char *text);
void put_csv_text(stinti_buffer *out, const char *text);

void put_csv_cell(stinti_buffer *out, const char *text);

/* A comma, and the number if it is available. */
void put_csv_number(stinti_buffer *out, int64_t number);

/* The same for a number that is finite. */
void put_csv_real(stinti_buffer *out, double number);

/* A comma, and a tag's text if there is one. A plain number stays a number, though it may begin as a formula
 * does. */
void put_csv_tag(stinti_buffer *out, const char *text);

/* A deeper path keeps only its end, after "...", so that a file grows no faster than the tree. */
enum { PATH_ROOM = 33 };

/* The labels from the region up to `root`, which is left out unless it is the region. Gives how many. */
size_t list_path(const stinti_profile *profile, uint32_t region, uint32_t root,
                 const char *labels[PATH_ROOM]);

/* One cell, as "main > solve". */
void put_csv_path(stinti_buffer *out, const stinti_profile *profile, uint32_t region, uint32_t root);

#endif
