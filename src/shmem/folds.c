/*
 * Reductions and scans. With short arrays each PE works out its own result from the notes. Long
 * ones are cut into a slice for each PE, which works out that slice of every PE's result. It alone
 * reads and writes there, so the arrays may be the same.
 *
 * Two PEs store their slices of a reduction in each other. More of them fetch the slices after a
 * further meeting, since a store to another core's memory costs twice what a load does.
 */
#include "base/arithmetic.h"
#include "shmem/collectives.h"

#include <string.h>

enum { CHUNK = 4096, SLICE_UNIT = 128 };

typedef struct {
    weft_shmem_group group;
    char *dest;
    const char *source;
    size_t size;
    weft_shmem_combine *combine;
    weft_shmem_reach reach;
} fold;

static void fold_notes(const fold *f, size_t count) {
    const weft_shmem_team *team = f->group.team;
    const int ranks = f->reach == WEFT_SHMEM_ALL_PES
                          ? team->members.size
                          : team->rank + (f->reach == WEFT_SHMEM_THROUGH_MINE);
    for (int rank = 0; rank < ranks; rank++)
        weft_shmem_expect(weft_shmem_note_of(f->group, rank), count * f->size);
    if (ranks == 0) memset(f->dest, 0, count * f->size);
    if (ranks == 1) memcpy(f->dest, weft_shmem_note_of(f->group, 0), count * f->size);
    for (int rank = 1; rank < ranks; rank++)
        f->combine(f->dest, rank == 1 ? weft_shmem_note_of(f->group, 0) : f->dest,
                   weft_shmem_note_of(f->group, rank), count);
}

static const char *source_in(const fold *f, int rank, size_t offset, size_t bytes) {
    return weft_shmem_in_member(f->group, rank, f->source + offset, bytes, false);
}

static char *dest_in(const fold *f, int rank, size_t offset, size_t bytes) {
    return weft_shmem_in_member(f->group, rank, f->dest + offset, bytes, true);
}

static void reduce_chunk(const fold *f, size_t offset, size_t bytes) {
    _Alignas(64) char partial[CHUNK];
    const int size = f->group.team->members.size, me = f->group.team->rank;
    const char *so_far = source_in(f, 0, offset, bytes);
    for (int rank = 1; rank < size; rank++) {
        char *next = rank + 1 < size ? partial : f->dest + offset;
        f->combine(next, so_far, source_in(f, rank, offset, bytes), bytes / f->size);
        so_far = next;
    }
    if (size == 1) memmove(f->dest + offset, so_far, bytes);
    if (size == 2) memcpy(dest_in(f, !me, offset, bytes), so_far, bytes);
}

static void scan_chunk(const fold *f, size_t offset, size_t bytes) {
    _Alignas(64) char sums[2][CHUNK];
    const bool is_inclusive = f->reach == WEFT_SHMEM_THROUGH_MINE;
    if (!is_inclusive) memset(sums[1], 0, bytes);
    for (int rank = 0; rank < f->group.team->members.size; rank++) {
        char *through = sums[rank % 2], *before = sums[!(rank % 2)];
        if (rank == 0) memcpy(through, source_in(f, 0, offset, bytes), bytes);
        else f->combine(through, before, source_in(f, rank, offset, bytes), bytes / f->size);
        memcpy(dest_in(f, rank, offset, bytes), is_inclusive ? through : before, bytes);
    }
}

typedef struct {
    size_t offset, bytes;
} slice;

static slice slice_of(const fold *f, int rank, int64_t bytes) {
    const int64_t width =
                      weft_round_up(weft_ceil_div(bytes, f->group.team->members.size), SLICE_UNIT),
                  first = weft_min(bytes, width * rank);
    return (slice){(size_t)first, (size_t)weft_min(width, bytes - first)};
}

static void fold_slice(const fold *f, slice mine) {
    for (size_t at = mine.offset, end = at + mine.bytes; at < end; at += CHUNK) {
        const size_t bytes = weft_least(end - at, CHUNK);
        for (int rank = 0; rank < f->group.team->members.size; rank++)
            weft_shmem_expect(source_in(f, rank, at, bytes), bytes);
        (f->reach == WEFT_SHMEM_ALL_PES ? reduce_chunk : scan_chunk)(f, at, bytes);
    }
}

static void fetch_slices(const fold *f, int64_t bytes) {
    const int size = f->group.team->members.size, me = f->group.team->rank;
    for (int rank = 0; rank < size; rank++) {
        const slice theirs = slice_of(f, rank, bytes);
        weft_shmem_expect(dest_in(f, rank, theirs.offset, theirs.bytes), theirs.bytes);
    }
    for (int k = 1; k < size; k++) {
        const int rank = (me + k) % size;
        const slice theirs = slice_of(f, rank, bytes);
        memcpy(f->dest + theirs.offset, dest_in(f, rank, theirs.offset, theirs.bytes),
               theirs.bytes);
    }
}

void weft_shmem_fold(weft_shmem_group group, void *dest, const void *source, size_t count,
                     size_t size, weft_shmem_combine *combine, weft_shmem_reach reach) {
    if ((ptrdiff_t)count < 0) weft_shmem_die(group.call, "the count is %td", (ptrdiff_t)count);
    const size_t bytes = weft_shmem_bytes(count, size);
    weft_shmem_begin(group, dest, bytes, source, bytes);
    WEFT_SHMEM_AGREE(group, {"the count", (int64_t)count}, WEFT_SHMEM_PLACE(dest, count),
                     WEFT_SHMEM_PLACE(source, count));
    if (dest != source && weft_overlap(dest, bytes, source, bytes))
        weft_shmem_die(group.call, "dest and source overlap; they must be the same, or apart");
    const fold f = {group, dest, source, size, combine, reach};
    const bool is_short = bytes <= WEFT_SHMEM_NOTE_BYTES;
    if (is_short) weft_shmem_copy(weft_shmem_my_note(group), source, bytes);
    weft_shmem_meet_for(group, WEFT_SHMEM_FOLDING, bytes);
    if (is_short) {
        if (count) fold_notes(&f, count);
        return;
    }
    fold_slice(&f, slice_of(&f, group.team->rank, (int64_t)bytes));
    weft_shmem_meet(group);
    if (reach != WEFT_SHMEM_ALL_PES || group.team->members.size <= 2) return;
    fetch_slices(&f, (int64_t)bytes);
    weft_shmem_meet(group);
}
