/* The bundle that the `components` option chooses at run time. */
#ifndef STINTI_RUNTIME_CHOSEN_H
#define STINTI_RUNTIME_CHOSEN_H

#include "registry.h"

typedef struct {
    stinti_bundle bundle; /* it has a plan and no components: they are borrowed as they are needed */
    const char *option;   /* the value that it was made from */
} stinti_choice;

static stinti_choice *stinti_latest_choice STINTI_UNUSED;

/* Adds a component to `entries` unless it is there, or warns. */
STINTI_NEVER_INLINE bool stinti_choose_component(stinti_word label, uint8_t *entries, uint32_t *count) {
    uint32_t entry = stinti_find_entry(label, false);
    if (entry == STINTI_NO_SLOT) entry = stinti_find_entry(label, true);
    if (memchr(entries, (int)entry, *count)) return true;
    if (entry != STINTI_NO_SLOT && *count < STINTI_BUNDLE_LIMIT) {
        entries[(*count)++] = (uint8_t)entry;
        return true;
    }
    char bytes[STINTI_SUBJECT_WIDTH];
    stinti_buffer name = stinti_buffer_on(bytes, sizeof bytes, NULL, NULL);
    stinti_put_bytes(&name, label.text, label.length);
    stinti_refuse_option(STINTI_COMPONENTS, stinti_buffer_text(&name));
    return false;
}

STINTI_LOCAL bool stinti_are_components(stinti_word list) {
    uint8_t entries[STINTI_BUNDLE_LIMIT] = {0};
    uint32_t count = 0;
    for (stinti_word label; stinti_take_item(&list, &label);)
        if (!stinti_choose_component(label, entries, &count)) return false;
    return true;
}

/* The environment's value is looked at this late because it may name components of the program's own. */
STINTI_NEVER_INLINE stinti_bundle *stinti_choose_bundle(const char *option) {
    uint8_t entries[STINTI_BUNDLE_LIMIT] = {0};
    uint32_t count = 0;
    STINTI_EACH_ITEM (item, option) {
        stinti_word label = {item, strlen(item)};
        if (stinti_choose_component(label, entries, &count)) continue;
        count = 0;
        break;
    }
    if (!count) entries[count++] = STINTI_WALL_ENTRY;
    stinti_choice *choice = STINTI_NEW(&stinti_lasting, stinti_choice, 1);
    if (!choice || !stinti_lock_take(&stinti_registry.lock, STINTI_PATIENTLY)) return NULL;
    stinti_bundle bundle = {stinti_plan_of("", entries, count), &stinti_this_module, "", NULL, count};
    stinti_lock_release(&stinti_registry.lock);
    if (!bundle.plan) return NULL;
    choice->bundle = bundle;
    choice->option = option;
    STINTI_STORE(stinti_latest_choice, choice);
    return &choice->bundle;
}

STINTI_INLINE stinti_bundle *stinti_chosen_bundle(void) {
    stinti_choice *choice = STINTI_LOAD(stinti_latest_choice);
    const char *option = stinti_option_list(STINTI_COMPONENTS);
    return STINTI_LIKELY(choice && choice->option == option) ? &choice->bundle : stinti_choose_bundle(option);
}

#endif
