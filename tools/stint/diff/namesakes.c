/* Finds the functions whose labels depend on the order of linking or loading. Of two static functions in
 * files of one name, the first is "setup [init.c]" and the second "setup [init.c] [2]"; of two in different
 * libraries, the first is "setup" and the second "setup [libnet.so]". The next build may swap them. */
#include "../common/pages.h"
#include "comparison.h"

/* The sets of labels are each the children of one root. */
enum { IN_OLD = OLD, IN_NEW = NEW, UNSTABLE, SETS };

typedef struct {
    const char *start, *end;
} qualifier;

static bool has_label(const stinti_profile *sets, uint32_t set, const char *label) {
    return label && stinti_find_region(sets, set, label) != STINTI_NO_REGION;
}

static bool is_in_either(const stinti_profile *sets, const char *label) {
    return has_label(sets, IN_OLD, label) || has_label(sets, IN_NEW, label);
}

/* The " [...]" that ends at `end`. Its start is NULL if there is none. */
static qualifier qualifier_before(const char *label, const char *end) {
    if (end == label || end[-1] != ']') return (qualifier){NULL, end};
    const char *bracket = end - 1;
    while (bracket > label && *bracket != '[') bracket--;
    return (qualifier){bracket > label && bracket[-1] == ' ' ? bracket - 1 : NULL, end};
}

static bool holds(qualifier part, const char *text) {
    return part.start && memmem(part.start, (size_t)(part.end - part.start), text, strlen(text));
}

static bool is_number(qualifier part) {
    if (!part.start) return false;
    size_t digits = strspn(part.start + 2, "0123456789");
    return digits && part.start + 2 + digits + 1 == part.end;
}

/* NULL when memory has run out. */
static const char *replace(stinti_profile *sets, const char *label, qualifier part, const char *with) {
    size_t size = strlen(label) + strlen(with) + 1;
    char *bytes = STINTI_NEW(&sets->arena, char, size);
    if (!bytes) return NULL;
    stinti_buffer text = stinti_buffer_on(bytes, size, NULL, NULL);
    stinti_put_bytes(&text, label, (size_t)(part.start - label));
    stinti_put(&text, with);
    stinti_put(&text, part.end);
    return bytes;
}

static void mark_unstable(stinti_profile *sets, const char *label) {
    if (label) stinti_add_region(sets, UNSTABLE, label);
}

static void examine(stinti_profile *sets, const char *label) {
    qualifier last = qualifier_before(label, label + strlen(label));
    if (!last.start) return;
    if (holds(last, ".so") && has_label(sets, IN_OLD, label) != has_label(sets, IN_NEW, label))
        mark_unstable(sets, replace(sets, label, last, ""));

    qualifier number = is_number(last) ? last : qualifier_before(label, last.start);
    if (!is_number(number)) return;
    /* A program's own "stage [1]" and "stage [2]" are no namesakes: those have no [1], and their first is
     * there without a number, or they name a file. */
    const char *first = replace(sets, label, number, "");
    if (is_in_either(sets, replace(sets, label, number, " [1]"))) return;
    if (!is_in_either(sets, first) && !holds(qualifier_before(label, number.start), ".")) return;
    mark_unstable(sets, first);
    mark_unstable(sets, label);
}

void find_namesakes(comparison *diff) {
    static const char *const roots[SETS] = {"old", "new", "unstable"};
    const stinti_region *regions = diff->set.tree.regions.items;
    size_t count = diff->set.tree.regions.count;
    stinti_profile sets;
    stinti_profile_init(&sets, &system_pages);
    for (int set = 0; set < SETS; set++) stinti_add_region(&sets, STINTI_NO_REGION, roots[set]);
    for (size_t i = WHOLE_RUN + 1; i < count; i++)
        for (uint32_t which = OLD; which < SIDES; which++)
            if (diff->changes[i].sides[which].visited) stinti_add_region(&sets, which, regions[i].label);
    for (size_t i = SETS, labels = sets.regions.count; i < labels; i++)
        examine(&sets, sets.regions.items[i].label);
    for (size_t i = WHOLE_RUN + 1; i < count; i++)
        diff->changes[i].ambiguous =
            diff->changes[regions[i].parent].ambiguous || has_label(&sets, UNSTABLE, regions[i].label);
    if (sets.arena.exhausted) diff->set.tree.arena.exhausted = true;
    stinti_profile_release(&sets);
}
