/* Sections: what an opt-in header adds to a profile. It describes its struct in a stinti_section_type, and
 * fills what stinti_add_section gives it. The profile then knows how to write, merge, show and send it. For
 * the command to read it back, its type goes into tools/stint/read/sections.c. */
#ifndef STINTI_PROFILE_SECTION_H
#define STINTI_PROFILE_SECTION_H

#include "fields.h"

struct stinti_profile;
struct stinti_merger;
struct stinti_report;

/* Each function may be NULL. Types are told apart by their keys, because every file has its own copies. */
typedef struct {
    const char *key; /* of its object in the file */
    size_t size;
    const stinti_field *fields;
    /* Called when both runs have the section, after the fields' own rules and before the runs' totals are
     * merged. If only theirs has it, it is copied. merge_fields.h has the means. */
    void (*merge)(const struct stinti_merger *merger, void *ours, const void *theirs);
    /* Called for every text report, with its STINTI_VIEW_ bits. */
    void (*show)(struct stinti_report *report, const void *data, unsigned views);
    /* Called after reading a file. Gives what is wrong, such as an index out of range, or NULL. */
    const char *(*check)(struct stinti_profile *profile, void *data);
    unsigned views;  /* those that `show` answers */
    unsigned traits; /* any of the following */
} stinti_section_type;

enum {
    STINTI_SECTION_FLAT = 1,       /* its fields are keys of the file itself */
    STINTI_SECTION_HAS_SERIES = 2, /* a merge's series is made anew from it */
    /* A rank that lacked the type learnt its fields from another. Without `merge`, it keeps each run's part
     * apart for a later rank, or the command, to merge. */
    STINTI_SECTION_FOREIGN = 4,
    STINTI_SECTION_IN_HEADING = 8 /* `show` is also called there, with STINTI_VIEW_HEADING alone */
};

enum { STINTI_VIEW_HEADING = 1 << 30 };

typedef struct {
    const stinti_section_type *type;
    void *data;
} stinti_section;

#endif
