#include "growth.h"

static stinti_key key_of_block(const void *item) {
    return (stinti_key){((const address_block *)item)->number, 0, ""};
}

bool is_repeated(growth_table *table, stinti_arena *arena, fault_sample fault) {
    const address_block wanted = {.number = fault.address / (uint64_t)fault.bytes};
    uint32_t index = STINTI_FIND(arena, table->index, table->blocks, key_of_block, &wanted);
    return index != STINTI_NO_INDEX && table->blocks.items[index].site == fault.site;
}

bool is_growth(growth_table *table, stinti_arena *arena, uint32_t node, fault_sample fault) {
    const address_block fresh = {fault.address / (uint64_t)fault.bytes, fault.site, node};
    while (table->returned.count <= node)
        if (!STINTI_APPEND(arena, table->returned)) return false;
    uint32_t index = STINTI_FIND(arena, table->index, table->blocks, key_of_block, &fresh);
    address_block *block =
        index == STINTI_NO_INDEX ? STINTI_APPEND(arena, table->blocks) : &table->blocks.items[index];
    if (!block) return false;
    if (index != STINTI_NO_INDEX) table->returned.items[block->node]++;
    *block = fresh;
    if (!table->returned.items[node]) return true;
    table->returned.items[node]--;
    return false;
}
