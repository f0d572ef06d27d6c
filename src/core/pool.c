/* The driver pools device memory, and malloc small host blocks. This cache holds the rest. */
#include "core/pool.h"
#include "backend/gpu/gpu.h"
#include "base/error.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum {
    ALIGNMENT = 64,
    SMALLEST_CACHED_HOST_BLOCK = 128 << 10,
    HUGE_PAGE = 2 << 20,
    OFFSETS = 16,
    OFFSET_STEP = 4096 + 5 * ALIGNMENT,
    MOST_BLOCKS = 32,
    MOST_BYTES = 256 << 20,
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static weft_allocation cache[MOST_BLOCKS]; /* oldest first */
static size_t cached_blocks, cached_bytes;

static void acquire(void) { pthread_mutex_lock(&lock); }
static void release(void) { pthread_mutex_unlock(&lock); }

/* A child cannot use or free its parent's GPU blocks. */
static void release_in_child(void) {
    size_t kept = 0;
    for (size_t k = 0; k < cached_blocks; k++)
        if (cache[k].device) cached_bytes -= cache[k].capacity;
        else cache[kept++] = cache[k];
    cached_blocks = kept;
    release();
}

__attribute__((constructor)) static void survive_fork(void) {
    pthread_atfork(acquire, release, release_in_child);
}

/* A device that checks accesses must know each block's true size, and when it ends. */
static bool is_cacheable(const weft_allocation *block) {
    if (block->space == WEFT_DEVICE || block->capacity > MOST_BYTES) return false;
    return block->device ? !weft_gpu_checks_accesses(block->device)
                         : block->capacity >= SMALLEST_CACHED_HOST_BLOCK;
}

static weft_allocation uncache(size_t k) {
    const weft_allocation block = cache[k];
    memmove(&cache[k], &cache[k + 1], (--cached_blocks - k) * sizeof *cache);
    cached_bytes -= block.capacity;
    return block;
}

static bool reuse(weft_allocation *block) {
    acquire();
    for (size_t k = cached_blocks; k-- > 0 && !block->base;) {
        const weft_allocation *old = &cache[k];
        if (old->space != block->space || old->device != block->device ||
            old->capacity < block->capacity ||
            old->capacity - block->capacity > block->capacity / 4)
            continue;
        block->base = old->base;
        block->capacity = uncache(k).capacity;
    }
    release();
    return block->base;
}

static bool has_huge_pages(const weft_allocation *block) {
    return block->capacity >= 2 * (size_t)HUGE_PAGE;
}

/*
 * Whole huge pages spare the TLB and fill the caches evenly. Each block starts at another offset in
 * its first, so that the arrays of one loop do not meet in the same cache sets.
 */
static char *allocate_huge(size_t bytes) {
    static atomic_size_t blocks;
    const size_t offset = blocks++ % OFFSETS * OFFSET_STEP,
                 whole = (offset + bytes + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *pages = aligned_alloc(HUGE_PAGE, whole);
    if (!pages) return NULL;
    madvise(pages, whole, MADV_HUGEPAGE); /* only a hint, so it may fail */
    return pages + offset;
}

static weft_status obtain(weft_allocation *block) {
    if (block->device)
        return weft_gpu_alloc(block->device, block->space, block->capacity, (void **)&block->base);
    if (has_huge_pages(block)) block->base = allocate_huge(block->capacity);
    else if (posix_memalign((void **)&block->base, ALIGNMENT, block->capacity) != 0)
        block->base = NULL;
    return block->base ? WEFT_OK : weft_fail(WEFT_OUT_OF_MEMORY, "the host is out of memory");
}

static weft_status discard(const weft_allocation *block) {
    if (block->device) return weft_gpu_free(block->device, block->space, block->base);
    free(block->base - (has_huge_pages(block) ? (uintptr_t)block->base % HUGE_PAGE : 0));
    return WEFT_OK;
}

/* Discards the oldest blocks until the cache is within these limits, and adds `block`, if any. */
static weft_status make_room(size_t blocks, size_t bytes, const weft_allocation *block) {
    weft_status status = WEFT_OK;
    acquire();
    while (cached_blocks > blocks || cached_bytes > bytes) {
        const weft_allocation oldest = uncache(0);
        release();
        const weft_status discarded = discard(&oldest);
        if (discarded) status = discarded;
        acquire();
    }
    if (block) {
        cache[cached_blocks++] = *block;
        cached_bytes += block->capacity;
    }
    release();
    return status;
}

weft_status weft_pool_take(weft_allocation *block) {
    block->base = NULL;
    block->capacity = block->bytes ? block->bytes : 1;
    if (is_cacheable(block) && reuse(block)) return WEFT_OK;
    weft_status status = obtain(block);
    if (status != WEFT_OUT_OF_MEMORY) return status;
    status = weft_pool_trim();
    return status ? status : obtain(block);
}

weft_status weft_pool_give(const weft_allocation *block) {
    const bool may_be_in_use =
        block->space != WEFT_DEVICE && (block->device || weft_gpu_any_reaches_host_memory());
    const weft_status waited = may_be_in_use ? weft_gpu_wait_all(WEFT_WAIT_UNTIL_IDLE) : WEFT_OK;
    const weft_status kept = is_cacheable(block)
                                 ? make_room(MOST_BLOCKS - 1, MOST_BYTES - block->capacity, block)
                                 : discard(block);
    return kept ? kept : waited;
}

weft_status weft_pool_trim(void) {
    const weft_status status = make_room(0, 0, NULL);
    return status ? status : weft_gpu_wait_all(WEFT_WAIT_AND_TRIM);
}
