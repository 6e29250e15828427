/* The CRC-32 of gzip and of ELF's debug links. */
#ifndef STINTI_BASE_CRC_H
#define STINTI_BASE_CRC_H

#include "compiler.h"

/* Of the bytes before these, whose CRC is `crc` (0 for none), and these. */
STINTI_INLINE uint32_t stinti_crc32(uint32_t crc, const char *bytes, size_t size) {
    uint32_t table[256];
    for (uint32_t byte = 0; byte < STINTI_COUNT_OF(table); byte++) {
        uint32_t rest = byte;
        for (int bit = 0; bit < 8; bit++) rest = rest & 1 ? 0xedb88320 ^ rest >> 1 : rest >> 1;
        table[byte] = rest;
    }
    crc = ~crc;
    for (size_t i = 0; i < size; i++) crc = table[(crc ^ (uint8_t)bytes[i]) & 0xff] ^ crc >> 8;
    return ~crc;
}

#endif
