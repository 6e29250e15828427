/* The bytes of a call: what this rank's buffers give and get. Each function here runs after MPI has accepted
 * the call, and looks only at the arguments that the standard calls significant on this rank. */
#ifndef STINTI_MPI_CALLS_BYTES_H
#define STINTI_MPI_CALLS_BYTES_H

#include <mpi.h>

#include "call.h"

/* With a count of 0 the type need not be valid. */
STINTI_HOT int64_t stinti_mpi_bytes(int64_t count, MPI_Datatype type) {
    /* Asking MPI takes longer than the rest of this, so the commonest types are known here. */
    if (type == MPI_DOUBLE) return count * (int64_t)sizeof(double);
    if (type == MPI_INT) return count * (int64_t)sizeof(int);
    if (type == MPI_BYTE) return count;
    MPI_Count size = 0;
    if (count > 0) PMPI_Type_size_x(type, &size);
    return stinti_saturating_multiply(count, stinti_max((int64_t)size, 0));
}

STINTI_HOT int64_t stinti_mpi_bytes_with(int peer, int64_t count, MPI_Datatype type) {
    return peer == MPI_PROC_NULL ? 0 : stinti_mpi_bytes(count, type);
}

STINTI_HOT int64_t stinti_mpi_bytes_in(MPI_Status *status) {
    int count = 0;
    MPI_Count large = 0;
    PMPI_Get_count(status, MPI_BYTE, &count);
    if (STINTI_LIKELY(count >= 0)) return count;
    PMPI_Get_elements_x(status, MPI_BYTE, &large);
    return stinti_max((int64_t)large, 0);
}

/* A buffer of a collective, as one block for each rank. Where a list is NULL, the blocks are alike in it. */
typedef struct {
    int64_t count;
    const void *counts;
    size_t count_size; /* of an int or an MPI_Count */
    MPI_Datatype type;
    const MPI_Datatype *types;
} stinti_mpi_blocks;

STINTI_ALWAYS_INLINE stinti_mpi_blocks stinti_mpi_make_blocks(int64_t count, const void *counts,
                                                              size_t count_size, MPI_Datatype type,
                                                              const MPI_Datatype *types) {
    stinti_mpi_blocks blocks = {count, counts, count_size, type, types};
    return blocks;
}

#define STINTI_MPI_EQUAL(count, type) stinti_mpi_make_blocks(count, NULL, 0, type, NULL)
#define STINTI_MPI_VARIED(counts, type) stinti_mpi_make_blocks(0, counts, sizeof *(counts), type, NULL)
#define STINTI_MPI_TYPED(counts, types) stinti_mpi_make_blocks(0, counts, sizeof *(counts), MPI_BYTE, types)

/* Of the blocks from `first` up to `end`. */
STINTI_HOT int64_t stinti_mpi_sum(const stinti_mpi_blocks *blocks, int first, int end) {
    int64_t elements = blocks->counts ? 0 : blocks->count * (end - first), bytes = 0;
    for (int i = first; blocks->counts && i < end; i++) {
        int64_t count = blocks->count_size == sizeof(int) ? ((const int *)blocks->counts)[i]
                                                          : (int64_t)((const MPI_Count *)blocks->counts)[i];
        if (blocks->types)
            bytes += stinti_mpi_bytes(count, blocks->types[i]);
        else
            elements += count;
    }
    return bytes + stinti_mpi_bytes(elements, blocks->type);
}

STINTI_INLINE int stinti_mpi_rank_in(MPI_Comm communicator) {
    int rank = 0;
    PMPI_Comm_rank(communicator, &rank);
    return rank;
}

STINTI_INLINE bool stinti_mpi_has_two_groups(MPI_Comm communicator) {
    int has_two_groups = 0;
    if (communicator != MPI_COMM_WORLD) PMPI_Comm_test_inter(communicator, &has_two_groups);
    return has_two_groups;
}

/* The blocks of all the ranks that this one exchanges with. */
STINTI_HOT int64_t stinti_mpi_all_blocks(const stinti_mpi_blocks *blocks, MPI_Comm communicator) {
    int peers = 0;
    (stinti_mpi_has_two_groups(communicator) ? PMPI_Comm_remote_size : PMPI_Comm_size)(communicator, &peers);
    return stinti_mpi_sum(blocks, 0, peers);
}

/* With MPI_IN_PLACE, a rank's own block is described by the arguments for everyone's. */
STINTI_HOT int64_t stinti_mpi_own_block(const void *buffer, const stinti_mpi_blocks *own,
                                        const stinti_mpi_blocks *all, MPI_Comm communicator) {
    int rank = buffer == MPI_IN_PLACE ? stinti_mpi_rank_in(communicator) : 0;
    return stinti_mpi_sum(buffer == MPI_IN_PLACE ? all : own, rank, rank + 1);
}

enum { STINTI_MPI_IS_ROOT = 1, STINTI_MPI_IS_MEMBER = 2 };

/* In an intercommunicator the members are the other group, and the rest of the root's group is idle. */
STINTI_HOT unsigned stinti_mpi_role(int root, MPI_Comm communicator) {
    if (root == MPI_PROC_NULL) return 0;
    if (root == MPI_ROOT) return STINTI_MPI_IS_ROOT;
    bool is_root = root == stinti_mpi_rank_in(communicator) && !stinti_mpi_has_two_groups(communicator);
    return is_root ? STINTI_MPI_IS_ROOT | STINTI_MPI_IS_MEMBER : STINTI_MPI_IS_MEMBER;
}

STINTI_HOT void stinti_mpi_broadcast(stinti_mpi_call *call, int64_t count, MPI_Datatype type, int root,
                                     MPI_Comm communicator) {
    unsigned role = stinti_mpi_role(root, communicator);
    if (role) *(role & STINTI_MPI_IS_ROOT ? &call->sent : &call->received) = stinti_mpi_bytes(count, type);
}

STINTI_HOT void stinti_mpi_reduce(stinti_mpi_call *call, int64_t count, MPI_Datatype type, int root,
                                  MPI_Comm communicator) {
    unsigned role = stinti_mpi_role(root, communicator);
    int64_t bytes = role ? stinti_mpi_bytes(count, type) : 0;
    if (role & STINTI_MPI_IS_MEMBER) call->sent = bytes;
    if (role & STINTI_MPI_IS_ROOT) call->received = bytes;
}

STINTI_HOT void stinti_mpi_exclusive_scan(stinti_mpi_call *call, int64_t count, MPI_Datatype type,
                                          MPI_Comm communicator) {
    call->sent = stinti_mpi_bytes(count, type);
    if (stinti_mpi_rank_in(communicator)) call->received = call->sent;
}

/* A gather or a scatter. `buffer` is the one for this rank's own block. */
STINTI_HOT void stinti_mpi_rooted(int64_t *own_bytes, int64_t *root_bytes, const void *buffer,
                                  stinti_mpi_blocks own, stinti_mpi_blocks all, int root,
                                  MPI_Comm communicator) {
    unsigned role = stinti_mpi_role(root, communicator);
    if (role & STINTI_MPI_IS_MEMBER) *own_bytes = stinti_mpi_own_block(buffer, &own, &all, communicator);
    if (role & STINTI_MPI_IS_ROOT) *root_bytes = stinti_mpi_all_blocks(&all, communicator);
}

STINTI_HOT void stinti_mpi_gather_to_all(stinti_mpi_call *call, const void *from, stinti_mpi_blocks own,
                                         stinti_mpi_blocks all, MPI_Comm communicator) {
    call->sent = stinti_mpi_own_block(from, &own, &all, communicator);
    call->received = stinti_mpi_all_blocks(&all, communicator);
}

STINTI_HOT void stinti_mpi_all_to_all(stinti_mpi_call *call, const void *from, stinti_mpi_blocks sent,
                                      stinti_mpi_blocks received, MPI_Comm communicator) {
    call->received = stinti_mpi_all_blocks(&received, communicator);
    call->sent = from == MPI_IN_PLACE ? call->received : stinti_mpi_all_blocks(&sent, communicator);
}

/* Its blocks are those of the rank's own group, even in an intercommunicator. */
STINTI_HOT void stinti_mpi_reduce_and_scatter(stinti_mpi_call *call, stinti_mpi_blocks blocks,
                                              MPI_Comm communicator) {
    int rank = stinti_mpi_rank_in(communicator), ranks = 0;
    PMPI_Comm_size(communicator, &ranks);
    call->sent = stinti_mpi_sum(&blocks, 0, ranks);
    call->received = stinti_mpi_sum(&blocks, rank, rank + 1);
}

/* A gather sends its one block to every neighbour. At the edge of a grid, some blocks have no neighbour. */
STINTI_HOT void stinti_mpi_with_neighbours(stinti_mpi_call *call, bool is_gather, stinti_mpi_blocks sent,
                                           stinti_mpi_blocks received, MPI_Comm communicator) {
    int topology = MPI_UNDEFINED, dimensions = 0, sources = 0, targets = 0, is_weighted, pair[2];
    PMPI_Topo_test(communicator, &topology);
    if (topology == MPI_CART) {
        PMPI_Cartdim_get(communicator, &dimensions);
    } else if (topology == MPI_GRAPH) {
        PMPI_Graph_neighbors_count(communicator, stinti_mpi_rank_in(communicator), &sources);
        targets = sources;
    } else if (topology == MPI_DIST_GRAPH) {
        PMPI_Dist_graph_neighbors_count(communicator, &sources, &targets, &is_weighted);
    }
    call->sent = stinti_mpi_sum(&sent, 0, targets);
    call->received = stinti_mpi_sum(&received, 0, sources);
    for (int block = 0; block < 2 * dimensions; block++) {
        PMPI_Cart_shift(communicator, block / 2, 1, &pair[0], &pair[1]);
        if (pair[block % 2] == MPI_PROC_NULL) continue;
        call->sent += stinti_mpi_sum(&sent, block, block + 1);
        call->received += stinti_mpi_sum(&received, block, block + 1);
    }
    if (is_gather && call->sent) call->sent = stinti_mpi_sum(&sent, 0, 1);
}

#endif
