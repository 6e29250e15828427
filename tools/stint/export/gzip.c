/* The gzip container (RFC 1952) around stored blocks (RFC 1951, section 3.2.4). */
#include "gzip.h"

#include <stint/base/crc.h>

static void put_little_endian(stinti_buffer *out, uint32_t value, int bytes) {
    for (; bytes > 0; bytes--, value >>= 8) stinti_put_char(out, (char)(value & 0xff));
}

static void put_block_header(stinti_buffer *out, bool last, uint32_t size) {
    put_little_endian(out, last, 1);
    put_little_endian(out, size, 2);
    put_little_endian(out, ~size, 2);
}

static int put_block(void *context, const char *bytes, size_t size) {
    gzip_stream *gzip = context;
    gzip->crc = stinti_crc32(gzip->crc, bytes, size);
    gzip->size += (uint32_t)size;
    put_block_header(gzip->file, false, (uint32_t)size);
    stinti_put_bytes(gzip->file, bytes, size);
    return gzip->file->error;
}

void open_gzip(gzip_stream *gzip, stinti_buffer *file) {
    gzip->content = stinti_buffer_on(gzip->block, sizeof gzip->block, put_block, gzip);
    gzip->file = file;
    gzip->crc = 0;
    gzip->size = 0;
    static const char header[] = {'\x1f', '\x8b', 8 /* deflate */, 0, 0, 0, 0, 0, 0, 3 /* Unix */};
    stinti_put_bytes(file, header, sizeof header);
}

void close_gzip(gzip_stream *gzip) {
    stinti_flush(&gzip->content);
    put_block_header(gzip->file, true, 0);
    put_little_endian(gzip->file, gzip->crc, 4);
    put_little_endian(gzip->file, gzip->size, 4);
}
