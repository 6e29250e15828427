/* A gzip stream of stored blocks: the container that pprof's format asks for, with no need of zlib. */
#ifndef STINT_EXPORT_GZIP_H
#define STINT_EXPORT_GZIP_H

#include <stint/base/buffer.h>

typedef struct {
    stinti_buffer content; /* what to write to */
    stinti_buffer *file;
    uint32_t crc, size;
    char block[UINT16_MAX];
} gzip_stream;

void open_gzip(gzip_stream *gzip, stinti_buffer *file);
void close_gzip(gzip_stream *gzip);

#endif
