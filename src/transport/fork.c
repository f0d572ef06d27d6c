/*
 * A child of a PE would share the PE's variables and heap. It gets copies, which are made before
 * the fork, since afterwards the parent runs on. Ours is the first handler to be registered, so it
 * prepares last and runs first in the child.
 */
#include "base/arithmetic.h"
#include "base/room.h"
#include "transport/node.h"
#include "transport/statics.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

typedef struct {
    weft_pages shared;
    int64_t offset;
    char *copy; /* NULL if there was no room for one */
} snapshot;

static _Thread_local snapshot statics, heap;

/* Calls are raw, since a sanitizer would object to red zones, or be among what is replaced. */
static bool read_in(char *to, int64_t offset, int64_t bytes) {
    for (ssize_t done; bytes > 0; to += done, offset += done, bytes -= done) {
        done = syscall(SYS_pread64, weft_node.file, to, bytes, offset);
        if (done <= 0) return false;
    }
    return true;
}

/* Reads what is not a hole into `copy`, unless that is NULL. Returns its size, or -1. */
static int64_t read_used(const snapshot *s, char *copy) {
    const int64_t end = s->offset + (int64_t)s->shared.bytes;
    int64_t used = 0;
    for (int64_t at = s->offset, hole; (at = lseek(weft_node.file, at, SEEK_DATA)) >= 0 && at < end;
         at = hole) {
        hole = weft_min(lseek(weft_node.file, at, SEEK_HOLE), end);
        if (hole < 0 || (copy && !read_in(copy + (at - s->offset), at, hole - at))) return -1;
        used += hole - at;
    }
    return used;
}

static void drop(snapshot *s) {
    if (s->copy) munmap(s->copy, s->shared.bytes);
    s->copy = NULL;
}

static void take(snapshot *s) {
    char *copy = mmap(NULL, s->shared.bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    s->copy = copy == MAP_FAILED ? NULL : copy;
    if (s->copy && read_used(s, s->copy) < 0) drop(s);
}

static bool is_pe(void) { return weft_node.job && !weft_node.is_forked; }

static void prepare(void) {
    if (!is_pe()) return;
    const int error = errno, pe = weft_node.pe;
    heap = (snapshot){{weft_node_map.heap.in_pe[pe], weft_node.heap_mapped},
                      weft_job_heap_offset(weft_node.job, pe),
                      NULL};
    statics = (snapshot){weft_statics_span(), weft_node_statics_offset(pe), NULL};
    /* All PEs may fork at once, most often only to exec, and that must not exhaust the machine. */
    if (heap.shared.bytes &&
        read_used(&heap, NULL) < weft_memory_room("") / weft_node.job->n_pes / 2)
        take(&heap);
    if (weft_node.shares_statics && statics.shared.bytes) take(&statics);
    errno = error;
}

static void in_parent(void) {
    drop(&statics);
    drop(&heap);
}

/* Without a copy, the child's writes are still its own, but it may see the parent's. */
static void make_private(weft_pages pages, void *context) {
    const snapshot *s = context;
    const ptrdiff_t within = pages.start - s->shared.start;
    const long outcome =
        s->copy
            ? syscall(SYS_mremap, s->copy + within, pages.bytes, pages.bytes,
                      MREMAP_MAYMOVE | MREMAP_FIXED, pages.start)
            : syscall(SYS_mmap, pages.start, pages.bytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, weft_node.file, s->offset + within);
    if (outcome == -1) abort();
}

static void in_child(void) {
    if (!is_pe()) return;
    if (weft_node.shares_statics && statics.shared.bytes) weft_statics_each(make_private, &statics);
    if (heap.shared.bytes) make_private(heap.shared, &heap);
    in_parent();
    close(weft_node.file);
    weft_node.is_forked = true;
    weft_node_map.n_pes = 0;
    weft_node_map.heap.bytes = weft_node_map.statics.bytes = 0;
}

void weft_node_watch_forks(void) { pthread_atfork(prepare, in_parent, in_child); }
