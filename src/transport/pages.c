/* The memory behind the heap, the static variables and the board. */
#include "base/arithmetic.h"
#include "transport/node.h"
#include "transport/statics.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { COLLAPSE = 25 }; /* MADV_COLLAPSE, which glibc names only from 2.37 */
enum { FIRST_STEP = 4 << 20 };
enum { MOST_AT_ONCE = 32 }; /* so that the keeper soon listens again */

bool weft_node_map_at(char *address, size_t bytes, int64_t offset, bool is_own) {
    if (mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, weft_node.file,
             offset) == MAP_FAILED)
        return false;
    if (!is_own) madvise(address, bytes, MADV_DONTDUMP);
    return true;
}

bool weft_node_map_heaps(size_t bytes) {
    const size_t mapped = weft_node.heap_mapped;
    if (bytes <= mapped) return true;
    /* Each step costs a call for every PE, so steps are few. */
    const size_t goal = weft_least(weft_node.heap_capacity,
                                   (size_t)4 << weft_log2(weft_max((int64_t)bytes, FIRST_STEP)));
    for (int pe = 0; pe < weft_node.job->n_pes; pe++) {
        const int64_t offset = weft_job_heap_offset(weft_node.job, pe) + (int64_t)mapped;
        if (!weft_node_map_at(weft_node_map.heap.in_pe[pe] + mapped, goal - mapped, offset,
                              pe == weft_node.pe))
            return false;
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

void weft_node_close_heaps(void) {
    if (!weft_node.heap_mapped) return;
    weft_node_release(0, weft_node.heap_mapped);
    for (int pe = 0; pe < weft_node.job->n_pes; pe++)
        mprotect(weft_node_map.heap.in_pe[pe], weft_node.heap_mapped, PROT_NONE);
    weft_node.heap_mapped = 0;
}

static bool is_half_used(char *start) {
    unsigned char is_present[WEFT_HUGE_PAGE / 4096];
    const int pages = WEFT_HUGE_PAGE / getpagesize();
    if (mincore(start, WEFT_HUGE_PAGE, is_present)) return false;
    int used = 0;
    for (int k = 0; k < pages; k++) used += is_present[k] & 1;
    return 2 * used >= pages;
}

/* Programs declare arrays far larger than they use, so these cannot be made beforehand. */
int weft_node_tend_statics(void) {
    static bool *is_done;
    const weft_pages own = weft_statics_span();
    const int64_t lead = (int64_t)(-(uintptr_t)own.start % WEFT_HUGE_PAGE),
                  count = ((int64_t)own.bytes - lead) / WEFT_HUGE_PAGE,
                  first = weft_node_statics_offset(weft_node.pe) + lead;
    if (count > 0 && !is_done) is_done = calloc((size_t)count, sizeof *is_done);
    if (!is_done) return -1;
    int made = 0;
    for (int64_t k = 0, data;
         (data = lseek(weft_node.file, first + k * WEFT_HUGE_PAGE, SEEK_DATA)) >= 0; k++) {
        k = (data - first) / WEFT_HUGE_PAGE;
        if (k >= count || made == MOST_AT_ONCE) break;
        char *start = own.start + lead + k * WEFT_HUGE_PAGE;
        if (is_done[k] || !is_half_used(start)) continue;
        is_done[k] = !madvise(start, WEFT_HUGE_PAGE, COLLAPSE);
        if (!is_done[k] && errno != EAGAIN) return -1;
        made += is_done[k];
    }
    return made;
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
