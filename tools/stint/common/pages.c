/* Arena memory from malloc, where sanitizers can watch it. */
#include "pages.h"

#include <stdlib.h>

static void *map_pages(size_t size) { return calloc(1, size); }

static void unmap_pages(void *memory, size_t size) {
    (void)size;
    free(memory);
}

const stinti_pages system_pages = {map_pages, unmap_pages};
