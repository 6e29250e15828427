/* The names of the text views, for the `view` option and for --view. */
#ifndef STINTI_FORMAT_VIEWS_H
#define STINTI_FORMAT_VIEWS_H

#include "../base/compiler.h"

enum {
    STINTI_VIEW_TREE = 1 << 0, /* includes the spreads: its rows by thread and by rank */
    STINTI_VIEW_FLAT = 1 << 1,
    STINTI_VIEW_SUMMARY = 1 << 2,
    STINTI_VIEW_SPREADS = 1 << 3,
    STINTI_VIEW_STACKS = 1 << 4, /* this and the next are shown by sections */
    STINTI_VIEW_HEAP = 1 << 5,
    STINTI_VIEW_RATES = 1 << 6,     /* the tree, with its counters per second too */
    STINTI_VIEW_CALLGRAPH = 1 << 7, /* only the command has this and the next */
    STINTI_VIEW_WINDOWS = 1 << 8,
    STINTI_VIEW_DEFAULT = 1 << 9, /* set beside the tree when the user chose none, so a section may join in */
    STINTI_VIEWS_WITH_SPREADS = STINTI_VIEW_TREE | STINTI_VIEW_SPREADS | STINTI_VIEW_RATES,
    STINTI_LIBRARY_VIEWS = STINTI_VIEW_CALLGRAPH - 1,
    STINTI_DEFAULT_VIEWS = STINTI_VIEW_TREE | STINTI_VIEW_DEFAULT
};

/* In the order of their bits. */
static const char stinti_view_names[][10] STINTI_UNUSED = {"tree", "flat",  "summary",   "threads", "stacks",
                                                           "heap", "rates", "callgraph", "windows"};

/* The bit of the view with this name in any letter case, or 0. */
STINTI_NEVER_INLINE unsigned stinti_view_named(const char *text, size_t length) {
    for (unsigned i = 0; i < STINTI_COUNT_OF(stinti_view_names); i++) {
        const char *name = stinti_view_names[i];
        size_t same = 0;
        while (same < length && name[same] && (text[same] | 0x20) == name[same]) same++;
        if (same == length && !name[same]) return 1u << i;
    }
    return 0;
}

#endif
