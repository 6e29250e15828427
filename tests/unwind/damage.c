/* Runs the fuzzer's target on damaged copies of this program's own tables, each against an unreadable page.
 */
#include "support.h"

#include <stint/os/mapping.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
extern size_t rows_applied;

static void survives_damaged_tables(void) {
    enum { ROOM = 1 << 16, ROUNDS = 1500 };
    stinti_elf file = stinti_elf_open(stinti_os_map_file("/proc/self/exe"));
    stinti_bytes header = stinti_elf_section_named(&file, ".eh_frame_hdr"),
                 frames = stinti_elf_section_named(&file, ".eh_frame");
    CHECK(header.size && frames.data > header.data);
    size_t whole = (size_t)(frames.data - header.data) + frames.size;
    uint8_t *room = stinti_os_map(3 * (size_t)ROOM);
    CHECK(whole < ROOM && !mprotect(room, ROOM, PROT_NONE) &&
          !mprotect(room + 2 * (size_t)ROOM, ROOM, PROT_NONE));
    for (int round = 0; round < ROUNDS; round++) {
        size_t size = round % 4 ? whole : 1 + random_below(whole);
        uint8_t *copy = memcpy(round % 3 ? room + 2 * (size_t)ROOM - size : room + ROOM, header.data, size);
        for (uint64_t i = random_below(100); i--;)
            copy[random_below(size)] = (uint8_t)(i % 2 ? random_bits() : random_below(0x18));
        LLVMFuzzerTestOneInput(copy, size);
    }
    CHECK(rows_applied > 10 * (size_t)ROUNDS);
}

int main(int argc, char **argv) {
    static const named_function tests[] = {NAMED(survives_damaged_tables), NO_MORE};
    return run_tests(argc, argv, tests, NULL);
}
