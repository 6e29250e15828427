/* Carries a profile from one rank to another, in pieces of one size, so that neither needs memory for the
 * message and no message is too long for MPI. The same code sends and receives. */
#ifndef STINTI_MPI_WIRE_H
#define STINTI_MPI_WIRE_H

#include "../core/mode.h"
#include "../profile/profile.h"

/* A message ends with its first piece that is shorter than this. */
enum { STINTI_PIECE_SIZE = 32 << 10 };

/* How pieces travel. Each function says whether it worked. */
typedef struct {
    bool (*send)(void *context, int to, const void *piece, size_t size);
    bool (*receive)(void *context, int from, void *piece, size_t *size);
    void *context;
} stinti_post;

typedef struct {
    const stinti_post *post;
    int peer;
    bool is_receiving;
    bool is_broken;     /* what is received from then on means nothing */
    stinti_arena arena; /* for what is received */
    size_t at, size;
    unsigned char piece[STINTI_PIECE_SIZE];
} stinti_wire;

/* It receives into memory from `pages`, and sends if that is NULL. */
STINTI_LOCAL void stinti_open_wire(stinti_wire *wire, const stinti_post *post, int peer,
                                   const stinti_pages *pages) {
    wire->post = post;
    wire->peer = peer;
    wire->is_receiving = pages;
    wire->is_broken = false;
    wire->arena = stinti_arena_on(pages);
    wire->size = STINTI_PIECE_SIZE;
    wire->at = pages ? wire->size : 0;
}

STINTI_NEVER_INLINE void stinti_pass_piece(stinti_wire *wire) {
    const stinti_post *post = wire->post;
    bool has_passed;
    if (wire->is_receiving) {
        has_passed = wire->size == STINTI_PIECE_SIZE &&
                     post->receive(post->context, wire->peer, wire->piece, &wire->size);
        if (!has_passed) wire->size = 0;
    } else {
        has_passed = post->send(post->context, wire->peer, wire->piece, wire->at);
    }
    wire->is_broken = wire->is_broken || !has_passed;
    wire->at = 0;
}

/* A receiver takes the rest of the message even if it is of no use, or the sender would wait for ever. */
STINTI_LOCAL void stinti_close_wire(stinti_wire *wire) {
    if (wire->is_receiving) {
        while (wire->size == STINTI_PIECE_SIZE) stinti_pass_piece(wire);
        return;
    }
    if (wire->at == STINTI_PIECE_SIZE) stinti_pass_piece(wire);
    stinti_pass_piece(wire);
}

/* This and the next give what they sent, or what they received in its place. */
STINTI_INLINE unsigned char stinti_carry_byte(stinti_wire *wire, unsigned char byte) {
    if (wire->at == wire->size) stinti_pass_piece(wire);
    if (!wire->is_receiving) return wire->piece[wire->at++] = byte;
    return wire->at < wire->size ? wire->piece[wire->at++] : 0;
}

/* Seven bits at a time, numbered so that STINT_UNAVAILABLE and small numbers of either sign take one byte. */
STINTI_NEVER_INLINE uint64_t stinti_carry_word(stinti_wire *wire, uint64_t word) {
    uint64_t rest = (word << 1 ^ (0 - (word >> 63))) + 1, code = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 64; shift += 7, rest >>= 7) {
        byte = stinti_carry_byte(wire, (unsigned char)(rest > 0x7f ? rest | 0x80 : rest));
        code |= (uint64_t)(byte & 0x7f) << shift;
    }
    code--;
    return code >> 1 ^ (0 - (code & 1));
}

/* Structs travel whole. Whoever carries one then carries what it points to, which replaces the pointers. */
STINTI_NEVER_INLINE void stinti_carry_words(stinti_wire *wire, void *object, size_t size) {
    for (char *at = (char *)object; size && !wire->is_broken;
         at += sizeof(uint64_t), size -= sizeof(uint64_t)) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word = stinti_carry_word(wire, word);
        memcpy(at, &word, sizeof word);
    }
}

STINTI_LOCAL void *stinti_room_for(stinti_wire *wire, size_t size) {
    void *room = wire->is_broken ? NULL : stinti_allocate(&wire->arena, size);
    wire->is_broken = !room;
    return room;
}

STINTI_NEVER_INLINE void stinti_carry_text(stinti_wire *wire, const char **text) {
    const char *sent = wire->is_receiving ? NULL : *text;
    size_t size = stinti_carry_word(wire, sent ? strlen(sent) + 1 : 0);
    char *received = wire->is_receiving && size ? (char *)stinti_room_for(wire, size) : NULL;
    for (size_t i = 0; sent && sent[i]; i++) stinti_carry_byte(wire, (unsigned char)sent[i]);
    for (size_t i = 0; received && i + 1 < size; i++) received[i] = (char)stinti_carry_byte(wire, 0);
    if (wire->is_receiving) *text = received;
}

/* For a list whose count has already come, with the struct around it. */
STINTI_NEVER_INLINE void *stinti_carry_items(stinti_wire *wire, void *items, size_t *count, size_t *capacity,
                                             size_t item_size) {
    if (wire->is_receiving) {
        items = *count ? stinti_room_for(wire, *count * item_size) : NULL;
        *capacity = *count = items ? *count : 0;
    }
    stinti_carry_words(wire, items, *count * item_size);
    return items;
}

#define STINTI_CARRY_LIST(wire, list)                             \
    ((list).items = (__typeof__((list).items))stinti_carry_items( \
         wire, (void *)(list).items, &(list).count, &(list).capacity, sizeof(__typeof__(*(list).items))))

STINTI_LOCAL void stinti_carry_texts(stinti_wire *wire, stinti_texts *texts) {
    STINTI_CARRY_LIST(wire, *texts);
    for (size_t i = 0; i < texts->count; i++) stinti_carry_text(wire, &texts->items[i]);
}

STINTI_LOCAL void stinti_carry_region(stinti_wire *wire, stinti_region *region) {
    stinti_carry_text(wire, &region->label);
    /* The sender's pointer only says that there is another. */
    for (stinti_metric **link = &region->metrics; *link; link = &(*link)->next) {
        if (wire->is_receiving && !(*link = (stinti_metric *)stinti_room_for(wire, sizeof **link))) return;
        stinti_carry_words(wire, *link, sizeof **link);
        STINTI_CARRY_LIST(wire, (*link)->histogram);
    }
}

/* Says whether both ends lay a profile out alike. */
STINTI_LOCAL bool stinti_carry_version(stinti_wire *wire) {
    const uint64_t version = (uint64_t)STINTI_ABI_VERSION << 48 | sizeof(stinti_profile) << 32 |
                             sizeof(stinti_region) << 16 | sizeof(stinti_metric);
    return stinti_carry_word(wire, version) == version;
}

/* A received profile lives in the wire's arena. It can be merged into another, but not added to. */
STINTI_NEVER_INLINE void stinti_carry_profile(stinti_wire *wire, stinti_profile *profile) {
    stinti_carry_words(wire, profile, sizeof *profile);
    if (wire->is_receiving) {
        profile->arena = stinti_arena_on(wire->arena.pages);
        profile->processes = NULL;
        profile->slots = NULL;
        profile->slot_count = 0;
    }
    stinti_carry_texts(wire, &profile->run.command);
    stinti_carry_texts(wire, &profile->run.notes);
    STINTI_CARRY_LIST(wire, profile->run.tags);
    for (size_t i = 0; i < profile->run.tags.count; i++) {
        stinti_carry_text(wire, &profile->run.tags.items[i].key);
        stinti_carry_text(wire, &profile->run.tags.items[i].value);
    }
    stinti_carry_text(wire, &profile->run.host);
    stinti_carry_text(wire, &profile->heap.reason);
    STINTI_CARRY_LIST(wire, profile->components);
    for (size_t i = 0; i < profile->components.count; i++) {
        stinti_carry_text(wire, &profile->components.items[i].label);
        stinti_carry_text(wire, &profile->components.items[i].description);
        stinti_carry_text(wire, &profile->components.items[i].remark);
    }
    STINTI_CARRY_LIST(wire, profile->regions);
    for (size_t i = 0; i < profile->regions.count; i++) stinti_carry_region(wire, &profile->regions.items[i]);
    STINTI_CARRY_LIST(wire, profile->series);
    STINTI_CARRY_LIST(wire, profile->timeline);
    STINTI_CARRY_LIST(wire, profile->windows);
    for (size_t i = 0; i < profile->windows.count; i++)
        STINTI_CARRY_LIST(wire, profile->windows.items[i].entries);
}

#endif
