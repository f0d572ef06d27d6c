/* The memory behind the heap and the board. */
#include "base/arithmetic.h"
#include "transport/node.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COLLAPSE = 25 }; /* MADV_COLLAPSE, which glibc names only from 2.37 */

bool weft_node_map_heaps(size_t bytes) {
    const size_t mapped = weft_node.heap_mapped;
    if (bytes <= mapped) return true;
    /* Each step costs a call for every PE, so steps double. */
    const size_t goal = (size_t)2 << weft_log2(weft_max((int64_t)bytes, WEFT_HUGE_PAGE) - 1);
    for (int pe = 0; pe < weft_node.job->n_pes; pe++) {
        char *start = weft_node_map.heap.in_pe[pe] + mapped;
        if (mmap(start, goal - mapped, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                 weft_node.file,
                 weft_job_heap_offset(weft_node.job, pe) + (int64_t)mapped) == MAP_FAILED)
            return false;
        if (pe != weft_node.pe) madvise(start, goal - mapped, MADV_DONTDUMP);
    }
    weft_node.heap_mapped = goal;
    return true;
}

static off_t in_file(size_t offset) {
    return weft_job_heap_offset(weft_node.job, weft_node.pe) + (off_t)offset;
}

/*
 * Huge pages spare every PE the faults and page tables for every other's heap. Linux gives them to
 * shared memory only when asked like this, for a stretch that has a page already. It may decline.
 */
static void ask_for_huge_pages(size_t offset, size_t bytes) {
    char *heap = weft_node_map.heap.in_pe[weft_node.pe];
    for (size_t at = (size_t)weft_round_up((int64_t)offset, WEFT_HUGE_PAGE);
         at + WEFT_HUGE_PAGE <= offset + bytes; at += WEFT_HUGE_PAGE)
        if (fallocate(weft_node.file, 0, in_file(at), 1) ||
            madvise(heap + at, WEFT_HUGE_PAGE, COLLAPSE))
            return;
}

bool weft_node_commit(size_t offset, size_t bytes) {
    ask_for_huge_pages(offset, bytes);
    /* In steps, since an older kernel undoes the whole call when a signal comes. */
    for (size_t at = offset, end = offset + bytes; at < end;) {
        const int64_t step = weft_min((int64_t)(end - at), WEFT_HUGE_PAGE / 2);
        if (!fallocate(weft_node.file, 0, in_file(at), step)) at += (size_t)step;
        else if (errno != EINTR) return false;
    }
    return true;
}

void weft_node_release(size_t offset, size_t bytes) {
    fallocate(weft_node.file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, in_file(offset),
              (off_t)bytes);
}

/* The same row of all PEs lies together, so a team touches few pages. */
static int64_t row_offset(int row, int pe) {
    return ((int64_t)row * weft_node.job->n_pes + pe) * WEFT_ROW_BYTES;
}

void *weft_node_row(int row, int pe) { return weft_node.board + row_offset(row, pe); }

bool weft_node_commit_row(int row) {
    return !TEMP_FAILURE_RETRY(fallocate(
        weft_node.file, 0, WEFT_BOARD_OFFSET + row_offset(row, weft_node.pe), WEFT_ROW_BYTES));
}
