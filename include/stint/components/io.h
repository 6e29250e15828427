/* What a thread has read and written. */
#ifndef STINTI_COMPONENTS_IO_H
#define STINTI_COMPONENTS_IO_H

#include "sources.h"

enum { STINTI_READ_CHARS, STINTI_WRITTEN_CHARS, STINTI_READ_BYTES, STINTI_WRITTEN_BYTES };

STINTI_READER(stinti_read_chars, read_io, STINTI_READ_CHARS)
STINTI_READER(stinti_written_chars, read_io, STINTI_WRITTEN_CHARS)
STINTI_READER(stinti_read_bytes, read_io, STINTI_READ_BYTES)
STINTI_READER(stinti_written_bytes, read_io, STINTI_WRITTEN_BYTES)

STINT_COMPONENT(read_chars, STINT_COUNTER, STINT_THREAD, STINT_BYTES, stinti_read_chars,
                "Read through system calls");
STINT_COMPONENT(written_chars, STINT_COUNTER, STINT_THREAD, STINT_BYTES, stinti_written_chars,
                "Written through system calls");
STINT_COMPONENT(read_bytes, STINT_COUNTER, STINT_THREAD, STINT_BYTES, stinti_read_bytes, "Read from storage");
STINT_COMPONENT(written_bytes, STINT_COUNTER, STINT_THREAD, STINT_BYTES, stinti_written_bytes,
                "Sent toward storage");

#define stint_read_chars stint_component_read_chars
#define stint_written_chars stint_component_written_chars
#define stint_read_bytes stint_component_read_bytes
#define stint_written_bytes stint_component_written_bytes

#ifdef STINTI_HAS_RUNTIME

STINTI_HOT void stinti_count_own_io(int64_t read, int64_t written) {
    stinti_sources *sources = stinti_sources_here();
    if (!sources) return;
    sources->own_read_chars += read;
    sources->own_written_chars += written;
}

STINTI_LOCAL int64_t stinti_serve_io(int which) {
    stinti_sources *sources = stinti_runtime()->sources(true);
    if (!sources) return STINT_UNAVAILABLE;
    stinti_os_io *io = &sources->io;
    if (!stinti_edge_has(sources, STINTI_HAS_IO)) {
        /* The kernel's figures do not yet include the read that fetches them. */
        int64_t own_read_chars = sources->own_read_chars;
        int error = stinti_os_read_io(io);
        if (error) return stinti_unavailable("/proc/thread-self/io cannot be read", error);
        io->read_chars -= own_read_chars;
        io->written_chars -= sources->own_written_chars;
        stinti_edge_keeps(sources, STINTI_HAS_IO);
    }
    const int64_t readings[] = {io->read_chars, io->written_chars, io->read_bytes, io->written_bytes};
    return readings[which];
}

#endif

#endif
