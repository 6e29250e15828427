/* The switch by which GPTLsync_mpi reaches <stint/mpi_calls.h>, which may be in another module. */
#ifndef STINTI_MPI_SYNCHRONIZE_H
#define STINTI_MPI_SYNCHRONIZE_H

#include "../core/module.h"

/* Its `shared` is not NULL while the switch is on. NULL past the limit on features. */
STINTI_INLINE stinti_feature *stinti_mpi_sync_feature(void) {
    static stinti_feature *known;
    if (!STINTI_LOAD(known)) STINTI_STORE(known, stinti_runtime()->add_feature("mpi sync", NULL));
    return STINTI_LOAD(known);
}

STINTI_INLINE bool stinti_mpi_synchronizes(void) {
    stinti_feature *feature = stinti_mpi_sync_feature();
    return feature && STINTI_PEEK(feature->shared);
}

STINTI_INLINE bool stinti_synchronize_mpi(bool is_on) {
    stinti_feature *feature = stinti_mpi_sync_feature();
    if (feature) STINTI_POKE(feature->shared, is_on ? (void *)feature : NULL);
    return feature;
}

#endif
