/* What a thread has read and written. */
#ifndef STINTI_COMPONENTS_IO_H
#define STINTI_COMPONENTS_IO_H

#include "sources.h"

STINTI_WARM void stinti_count_own_io(int64_t read, int64_t written) {
    stinti_sources *sources = stinti_sources_here();
    if (!sources) return;
    sources->own_read_chars += read;
    sources->own_written_chars += written;
}

STINTI_LOCAL int64_t stinti_io_figure(size_t offset) {
    stinti_sources *sources = stinti_runtime()->sources(true);
    if (!sources) return STINT_UNAVAILABLE;
    stinti_os_io *io = &sources->io;
    if (!(sources->edge & STINTI_HAS_IO)) {
        STINTI_POKE(stinti_os_on_io, &stinti_count_own_io); /* what stint did before is in no lap */
        /* The kernel's figures do not yet include the read that fetches them. */
        int64_t own_read_chars = sources->own_read_chars;
        int error = stinti_os_read_io(io);
        if (error) return stinti_unavailable("/proc/thread-self/io cannot be read", error);
        io->read_chars -= own_read_chars;
        io->written_chars -= sources->own_written_chars;
        stinti_keep_for_edge(sources, STINTI_HAS_IO);
    }
    return *(int64_t *)(void *)((char *)io + offset);
}

#define STINTI_IO_READER(label, which)                                                \
    STINTI_LOCAL int64_t stinti_read_##label(stinti_sources *sources STINTI_UNUSED) { \
        return stinti_io_figure(which);                                               \
    }

STINTI_IO_READER(read_chars, offsetof(stinti_os_io, read_chars))
STINTI_IO_READER(written_chars, offsetof(stinti_os_io, written_chars))
STINTI_IO_READER(read_bytes, offsetof(stinti_os_io, read_bytes))
STINTI_IO_READER(written_bytes, offsetof(stinti_os_io, written_bytes))

#endif
