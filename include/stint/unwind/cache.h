/* What is known about the addresses seen lately. All threads and their signal handlers share it, and none
 * waits: a slot that is being written is a miss for a reader, and is passed over by another writer. */
#ifndef STINTI_UNWIND_CACHE_H
#define STINTI_UNWIND_CACHE_H

#include "rule.h"

/* What is known about one address. */
typedef struct {
    stinti_code_module *module;
    uint32_t offset_in_function; /* or STINTI_NO_FUNCTION */
    stinti_rule rule;
} stinti_code_site;

#define STINTI_NO_FUNCTION UINT32_MAX

typedef struct {
    uintptr_t address; /* 0 while the slot is empty, and STINTI_SLOT_BUSY while it is written */
    stinti_code_module *module;
    uint32_t offset_in_function;
    int32_t cfa_offset;
    int16_t return_offset, fp_offset;
    uint16_t version;
    uint8_t kind;
} stinti_rule_slot;

enum { STINTI_SLOT_BUSY = 1, STINTI_RULE_CACHE_PAIRS = 4096 };

/* An address can be in either slot of its pair. */
typedef struct {
    stinti_rule_slot pairs[STINTI_RULE_CACHE_PAIRS][2];
} stinti_rule_cache;

/* The low bits of code addresses are mixed enough, and each frame would have to wait for a hash. */
STINTI_ALWAYS_INLINE stinti_rule_slot *stinti_slots_for(stinti_rule_cache *cache, uintptr_t address) {
    return cache->pairs[address / STINTI_INSTRUCTION_ALIGNMENT % STINTI_COUNT_OF(cache->pairs)];
}

STINTI_ALWAYS_INLINE bool stinti_recall_site(stinti_rule_cache *cache, uintptr_t address,
                                             stinti_code_site *site) {
    const stinti_rule_slot *slot = stinti_slots_for(cache, address);
    uint16_t version = STINTI_LOAD(slot->version);
    if (STINTI_UNLIKELY(STINTI_LOAD(slot->address) != address)) {
        slot++;
        version = STINTI_LOAD(slot->version);
        if (STINTI_LOAD(slot->address) != address) return false;
    }
    site->module = STINTI_LOAD(slot->module);
    site->offset_in_function = STINTI_LOAD(slot->offset_in_function);
    site->rule.cfa_offset = STINTI_LOAD(slot->cfa_offset);
    site->rule.return_offset = STINTI_LOAD(slot->return_offset);
    site->rule.fp_offset = STINTI_LOAD(slot->fp_offset);
    site->rule.kind = STINTI_LOAD(slot->kind);
    return STINTI_LIKELY(STINTI_PEEK(slot->version) == version && address > STINTI_SLOT_BUSY);
}

STINTI_LOCAL void stinti_remember_site(stinti_rule_cache *cache, uintptr_t address,
                                       const stinti_code_site *site) {
    stinti_rule_slot *slot = stinti_slots_for(cache, address);
    uintptr_t first = STINTI_PEEK(slot[0].address), second = STINTI_PEEK(slot[1].address);
    /* The sum of the versions makes the two take turns. */
    bool takes_second =
        second == address || (STINTI_PEEK(slot[0].version) + STINTI_PEEK(slot[1].version)) % 2;
    if (first != address && takes_second) slot++;
    uintptr_t previous = STINTI_PEEK(slot->address);
    if (previous == STINTI_SLOT_BUSY || !STINTI_SWAP_IF(slot->address, previous, STINTI_SLOT_BUSY)) return;
    STINTI_STORE(slot->version, (uint16_t)(STINTI_PEEK(slot->version) + 1));
    STINTI_STORE(slot->module, site->module);
    STINTI_STORE(slot->offset_in_function, site->offset_in_function);
    STINTI_STORE(slot->cfa_offset, site->rule.cfa_offset);
    STINTI_STORE(slot->return_offset, site->rule.return_offset);
    STINTI_STORE(slot->fp_offset, site->rule.fp_offset);
    STINTI_STORE(slot->kind, site->rule.kind);
    STINTI_STORE(slot->address, address);
}

#endif
