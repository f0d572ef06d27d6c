/*
 * The collectives with data. Data that fits a note travels in one meeting. Anything larger is read
 * where it lies, between two: after the first all sources are ready, and after the second free.
 */
#ifndef WEFT_SHMEM_DATA_COLLECTIVES_H
#define WEFT_SHMEM_DATA_COLLECTIVES_H

#include "shmem/combiners.h"
#include "shmem/meetings.h"
#include "shmem/strided.h"

void weft_shmem_broadcast(weft_shmem_group group, void *dest, const void *source, size_t bytes,
                          int root, bool writes_at_root);
void weft_shmem_collect(weft_shmem_group group, void *dest, const void *source, size_t bytes,
                        bool is_fixed);

/* `shape` is that of what one PE sends to one other. */
void weft_shmem_alltoall(weft_shmem_group group, void *dest, const void *source,
                         weft_shmem_strides shape);

/* Whose elements a PE's result takes in. */
typedef enum {
    WEFT_SHMEM_ALL_PES,
    WEFT_SHMEM_THROUGH_MINE,
    WEFT_SHMEM_BEFORE_MINE
} weft_shmem_reach;

/* Reductions and scans. Elements are always combined in the order of their PEs' ranks. */
void weft_shmem_fold(weft_shmem_group group, void *dest, const void *source, size_t count,
                     size_t size, weft_shmem_combine *combine, weft_shmem_reach reach);

/* Ends the job unless these bytes are symmetric. */
static inline char *weft_shmem_in_member(weft_shmem_group group, int rank, const void *address,
                                         size_t bytes, bool is_written) {
    return weft_shmem_in_pe(group.call, weft_shmem_member(group.team->members, rank), address,
                            bytes, is_written);
}

/* Asking for the start of every PE's part before reading any lets the cache misses overlap. */
static inline void weft_shmem_expect(const void *start, size_t bytes) {
    enum { LOOK_AHEAD = 512 };
    for (size_t at = 0; at < bytes && at < LOOK_AHEAD; at += 64)
        __builtin_prefetch((const char *)start + at);
}

/* Finishes the kernels, and checks this PE's arrays. */
void weft_shmem_begin(weft_shmem_group group, void *dest, size_t dest_bytes, const void *source,
                      size_t source_bytes);

/* An array as an argument to agree on. One that is not used may be anything. */
#define WEFT_SHMEM_PLACE(array, is_used) \
    {"the offset of " #array, (is_used) ? weft_shmem_identity(array) : 0}

#endif
