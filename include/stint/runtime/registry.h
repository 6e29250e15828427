/* The components and bundles of the process. Each file has its own copy of a component, so a label is its
 * identity; a bundle's is its name and its components. */
#ifndef STINTI_RUNTIME_REGISTRY_H
#define STINTI_RUNTIME_REGISTRY_H

#include "../components/all.h"
#include "membership.h"
#include "options.h"

enum { STINTI_ENTRY_LIMIT = 128, STINTI_NO_SLOT = 255 };

/* A module that has the component's code. */
typedef struct stinti_provider {
    struct stinti_provider *next;
    const stinti_definition *component;
    stinti_membership *membership;
} stinti_provider;

typedef struct {
    const char *label, *description;
    stint_kind kind;
    stint_scope scope;
    stint_unit unit;
    stinti_provider *providers; /* none for one that is built in */
    bool is_bundled, has_worked, has_failed;
    stinti_remark remark;
} stinti_entry;

struct stinti_plan {
    struct stinti_plan *next;
    const char *name;
    uint32_t count;
    uint8_t entries[STINTI_BUNDLE_LIMIT]; /* STINTI_NO_SLOT for a component that had to be left out */
    uint8_t slots[STINTI_ENTRY_LIMIT];    /* the way back, from an entry to its place in the bundle */
    bool reads_usage, reads_sizes;
    bool is_timer; /* it has wall_clock and nothing else */
    /* What starting or stopping the other components took: at best, and the first time, which opens their
     * sources. Both are 0 until then. */
    int64_t edge_ticks, first_edge_ticks;
};

static struct {
    stinti_lock lock; /* for writers; readers take none */
    stinti_entry entries[STINTI_ENTRY_LIMIT];
    uint32_t count;
    stinti_plan *plans;
} stinti_registry STINTI_UNUSED;

STINTI_INLINE bool stinti_is_built_in(uint32_t entry) { return entry < STINTI_COUNT_OF(stinti_built_in); }

STINTI_LOCAL void stinti_add_entry(const stinti_definition *component, const char *label,
                                   const char *description) {
    stinti_entry *entry = &stinti_registry.entries[stinti_registry.count];
    entry->label = label;
    entry->description = description;
    entry->kind = component->kind;
    entry->scope = component->scope;
    entry->unit = component->unit;
    STINTI_STORE(stinti_registry.count, stinti_registry.count + 1);
}

STINTI_NEVER_INLINE uint32_t stinti_find_entry(stinti_word label, bool in_any_case) {
    for (uint32_t i = 0, count = STINTI_LOAD(stinti_registry.count); i < count; i++) {
        const char *known = stinti_registry.entries[i].label;
        if (stinti_word_is(label, known) && (in_any_case || !memcmp(label.text, known, label.length)))
            return i;
    }
    return STINTI_NO_SLOT;
}

/* With the lock held. */
STINTI_NEVER_INLINE uint32_t stinti_register(const stinti_definition *component,
                                             stinti_membership *membership) {
    stinti_word name = {component->label, strlen(component->label)};
    uint32_t index = stinti_find_entry(name, false);
    if (index == STINTI_NO_SLOT) {
        const char *about = component->description ? component->description : "";
        const char *label = stinti_copy_text(&stinti_lasting, name.text, name.length);
        bool is_full = stinti_registry.count == STINTI_ENTRY_LIMIT;
        if (!label || is_full) {
            stinti_warn_of("component ", name.text,
                           is_full ? " is left out: a process can have 128" : " is left out",
                           is_full ? 0 : ENOMEM);
            return STINTI_NO_SLOT;
        }
        index = stinti_registry.count;
        stinti_add_entry(component, label, stinti_copy_text(&stinti_lasting, about, strlen(about)));
    }
    stinti_entry *entry = &stinti_registry.entries[index];
    if (entry->kind != component->kind || entry->scope != component->scope ||
        entry->unit != component->unit) {
        stinti_warn("component ", name.text, " is defined twice, differently; the second is left out");
        return STINTI_NO_SLOT;
    }
    stinti_provider *provider = entry->providers;
    while (provider && provider->membership != membership) provider = provider->next;
    if (!provider && !stinti_is_built_in(index) &&
        (provider = STINTI_NEW(&stinti_lasting, stinti_provider, 1))) {
        provider->next = entry->providers;
        provider->component = component;
        provider->membership = membership;
        STINTI_STORE(entry->providers, provider);
    }
    return index;
}

STINTI_LOCAL void stinti_announce(stinti_module *module, const stinti_definition *component) {
    if (!stinti_lock_take(&stinti_registry.lock, STINTI_PATIENTLY)) return;
    stinti_register(component, module->membership);
    stinti_lock_release(&stinti_registry.lock);
}

/* The component's code from any module that is still loaded, until stinti_end_visit; or NULL. */
STINTI_NEVER_INLINE const stinti_definition *stinti_borrow(uint32_t entry, stinti_membership **membership) {
    *membership = NULL;
    if (stinti_is_built_in(entry)) return stinti_built_in[entry];
    for (stinti_provider *provider = STINTI_LOAD(stinti_registry.entries[entry].providers); provider;
         provider = provider->next) {
        if (!stinti_begin_visit(provider->membership)) continue;
        *membership = provider->membership;
        return provider->component;
    }
    return NULL;
}

/* With the lock held. */
STINTI_NEVER_INLINE stinti_plan *stinti_plan_of(const char *name, const uint8_t *entries, uint32_t count) {
    stinti_plan *plan = STINTI_LOAD(stinti_registry.plans);
    for (; plan; plan = plan->next)
        if (plan->count == count && !memcmp(plan->entries, entries, count) && !strcmp(plan->name, name))
            return plan;
    if (!(plan = STINTI_NEW(&stinti_lasting, stinti_plan, 1)) ||
        !(plan->name = stinti_copy_text(&stinti_lasting, name, strlen(name))))
        return NULL;
    plan->count = count;
    plan->is_timer = count == 1 && entries[0] == STINTI_WALL_ENTRY;
    memcpy(plan->entries, entries, count);
    memset(plan->slots, STINTI_NO_SLOT, sizeof plan->slots);
    for (uint32_t i = 0; i < count; i++) {
        if (entries[i] == STINTI_NO_SLOT) continue;
        plan->slots[entries[i]] = (uint8_t)i;
        plan->reads_usage |= (entries[i] >= STINTI_CPU_ENTRY && entries[i] <= STINTI_SYSTEM_ENTRY) ||
                             entries[i] == STINTI_PEAK_ENTRY;
        plan->reads_sizes |= entries[i] == STINTI_PEAK_ENTRY || entries[i] == STINTI_PAGE_ENTRY ||
                             entries[i] == STINTI_MAPPED_ENTRY;
        STINTI_STORE(stinti_registry.entries[entries[i]].is_bundled, true);
    }
    plan->next = stinti_registry.plans;
    STINTI_STORE(stinti_registry.plans, plan);
    return plan;
}

STINTI_NEVER_INLINE stinti_plan *stinti_bind(stinti_bundle *bundle) {
    uint8_t entries[STINTI_BUNDLE_LIMIT];
    if (!stinti_lock_take(&stinti_registry.lock, STINTI_PATIENTLY)) return NULL;
    for (uint32_t i = 0; i < bundle->count; i++)
        entries[i] = (uint8_t)stinti_register(bundle->components[i], bundle->module->membership);
    stinti_plan *plan = stinti_plan_of(bundle->name, entries, bundle->count);
    STINTI_STORE(bundle->plan, plan);
    stinti_lock_release(&stinti_registry.lock);
    return plan;
}

/* A failure's reason replaces any other remark. Threads that race here have the same one to make. */
STINTI_NEVER_INLINE void stinti_keep_remark(stinti_entry *entry, stinti_remark remark, bool has_failed) {
    if (remark.flag) __atomic_fetch_or(&entry->remark.flag, remark.flag, __ATOMIC_RELAXED);
    if (STINTI_PEEK(entry->has_failed)) return;
    STINTI_POKE(entry->remark.error, remark.error);
    STINTI_STORE(entry->remark.text, remark.text ? remark.text : "it gave no reading");
    if (has_failed) STINTI_STORE(entry->has_failed, true);
}

#endif
