/* The collectives that only move data. Each PE copies what it needs, into its own caches. */
#include "shmem/collectives.h"
#include "base/arithmetic.h"

#include <string.h>

void weft_shmem_begin(weft_shmem_group group, void *dest, size_t dest_bytes, const void *source,
                      size_t source_bytes) {
    weft_shmem_finish_kernels(group.call);
    weft_shmem_in_pe(group.call, weft_node.pe, dest, dest_bytes, true);
    weft_shmem_in_pe(group.call, weft_node.pe, source, source_bytes, false);
}

/* A note with its sender's data, or else where that lies, which need not be the same in all. */
typedef struct {
    size_t bytes;
    union {
        char data[WEFT_SHMEM_NOTE_BYTES - sizeof(size_t)];
        int64_t place;
    };
} parcel;

static bool is_enclosed(size_t bytes) { return bytes <= sizeof((parcel *)0)->data; }

static void send(weft_shmem_group group, const void *source, size_t bytes) {
    parcel *mine = weft_shmem_my_note(group);
    mine->bytes = bytes;
    if (is_enclosed(bytes)) weft_shmem_copy(mine->data, source, bytes);
    else mine->place = weft_shmem_identity(source);
}

static size_t bytes_from(weft_shmem_group group, int rank) {
    return ((const parcel *)weft_shmem_note_of(group, rank))->bytes;
}

static void receive(weft_shmem_group group, int rank, void *dest, const void *source,
                    size_t bytes) {
    const parcel *theirs = weft_shmem_note_of(group, rank);
    const char *from =
        is_enclosed(bytes)
            ? theirs->data
            : weft_shmem_in_member(group, rank, weft_shmem_address_of(theirs->place, source), bytes,
                                   false);
    if (from != dest) weft_shmem_copy(dest, from, bytes);
}

void weft_shmem_broadcast(weft_shmem_group group, void *dest, const void *source, size_t bytes,
                          int root, bool writes_at_root) {
    const int size = group.team->members.size;
    if (root < 0 || root >= size)
        weft_shmem_die(group.call, "PE_root is %d, but must be a rank from 0 to %d", root,
                       size - 1);
    const bool is_root = group.team->rank == root, receives = !is_root || writes_at_root;
    weft_shmem_begin(group, dest, receives ? bytes : 0, source, is_root ? bytes : 0);
    WEFT_SHMEM_AGREE(group, {"PE_root", root}, WEFT_SHMEM_PLACE(dest, bytes),
                     WEFT_SHMEM_PLACE(source, bytes));
    if (is_root) send(group, source, bytes);
    weft_shmem_meet_for(group, WEFT_SHMEM_BROADCASTING + root, bytes);
    /* The root must not overwrite what the others are reading. */
    const bool is_early = !is_root || !weft_overlap(dest, bytes, source, bytes);
    if (receives && is_early) receive(group, root, dest, source, bytes);
    if (!is_enclosed(bytes)) weft_shmem_meet(group);
    if (receives && !is_early) weft_shmem_copy(dest, source, bytes);
}

void weft_shmem_collect(weft_shmem_group group, void *dest, const void *source, size_t bytes,
                        bool is_fixed) {
    weft_shmem_begin(group, dest, bytes, source, bytes);
    WEFT_SHMEM_AGREE(group, WEFT_SHMEM_PLACE(dest, bytes || !is_fixed));
    send(group, source, bytes);
    weft_shmem_meet_for(group, WEFT_SHMEM_COLLECTING, is_fixed ? bytes : 0);

    const int size = group.team->members.size;
    size_t total = 0, before_mine = 0;
    bool are_all_enclosed = true;
    for (int rank = 0; rank < size; rank++) {
        if (rank == group.team->rank) before_mine = total;
        total += bytes_from(group, rank);
        are_all_enclosed &= is_enclosed(bytes_from(group, rank));
    }
    char *to = weft_shmem_in_pe(group.call, weft_node.pe, dest, total, true);
    const bool minds_overlap = !are_all_enclosed || weft_shmem_setting.is_debugging;
    if (minds_overlap && weft_overlap(to, total, source, bytes) && source != to + before_mine)
        weft_shmem_die(group.call, "dest and source overlap");
    for (int rank = 0; total && rank < size; to += bytes_from(group, rank++))
        receive(group, rank, to, source, bytes_from(group, rank));
    if (!are_all_enclosed) weft_shmem_meet(group);
}

/* From an array's first element to the end of its last. */
static size_t extent_of(size_t count, ptrdiff_t stride, size_t size) {
    if (!count) return 0;
    const size_t travel = weft_shmem_bytes(weft_shmem_bytes(count - 1, (size_t)stride), size);
    return travel + size > travel ? travel + size : travel;
}

void weft_shmem_alltoall(weft_shmem_group group, void *dest, const void *source,
                         weft_shmem_strides shape) {
    if (shape.dest_stride < 1 || shape.source_stride < 1)
        weft_shmem_die(group.call, "the strides are %td and %td, but must be at least 1",
                       shape.dest_stride, shape.source_stride);
    const int size = group.team->members.size, me = group.team->rank;
    const size_t count = weft_shmem_bytes(shape.blocks, (size_t)size),
                 source_bytes = extent_of(count, shape.source_stride, shape.size);
    weft_shmem_begin(group, dest, extent_of(count, shape.dest_stride, shape.size), source,
                     source_bytes);
    WEFT_SHMEM_AGREE(group, {"dst", shape.dest_stride}, {"sst", shape.source_stride},
                     WEFT_SHMEM_PLACE(dest, count), WEFT_SHMEM_PLACE(source, count));
    if (count && dest == source) weft_shmem_die(group.call, "dest and source overlap");
    const bool is_short = count * shape.size <= WEFT_SHMEM_NOTE_BYTES;
    if (is_short) {
        weft_shmem_copy_strided(weft_shmem_my_note(group), source,
                                (weft_shmem_strides){shape.size, 1, shape.source_stride, 1, count});
        shape.source_stride = 1;
    }
    const size_t share = shape.blocks * shape.size;
    weft_shmem_meet_for(group, WEFT_SHMEM_EXCHANGING, share);
    for (int rank = 0; is_short && rank < size; rank++)
        weft_shmem_expect((const char *)weft_shmem_note_of(group, rank) + (size_t)me * share,
                          share);
    /* Each starts at itself, so that not all read from one PE at a time. */
    for (int k = 0; count && k < size; k++) {
        const int rank = me + k < size ? me + k : me + k - size;
        const char *from = is_short
                               ? weft_shmem_note_of(group, rank)
                               : weft_shmem_in_member(group, rank, source, source_bytes, false);
        weft_shmem_copy_strided((char *)dest + (size_t)rank * share * (size_t)shape.dest_stride,
                                from + (size_t)me * share * (size_t)shape.source_stride, shape);
    }
    if (!is_short) weft_shmem_meet(group);
}
