#include "shmem/arena.h"
#include "base/arithmetic.h"
#include "shmem/state.h"

#include <search.h>
#include <stdlib.h>

static const char owner[] = "the symmetric heap";

static int compare(size_t a, size_t b) { return (a > b) - (a < b); }

static int by_offset(const void *a, const void *b) {
    return compare(((const weft_block *)a)->offset, ((const weft_block *)b)->offset);
}

static int by_size(const void *a, const void *b) {
    const int order = compare(((const weft_block *)a)->bytes, ((const weft_block *)b)->bytes);
    return order ? order : by_offset(a, b);
}

static void enter(void **tree, weft_block *block, int (*order)(const void *, const void *)) {
    if (!tsearch(block, tree, order)) weft_shmem_die(owner, "the host is out of memory");
}

typedef struct {
    size_t bytes;
    weft_block *best;
} search;

/* Never finds, but the last gap that it passes on the left is the smallest that is large enough. */
static int towards_best_fit(const void *wanted, const void *gap) {
    search *s = (search *)wanted;
    if (((const weft_block *)gap)->bytes < s->bytes) return 1;
    s->best = (weft_block *)gap;
    return -1;
}

static weft_block *best_fit(const weft_arena *arena, size_t bytes) {
    search s = {bytes, NULL};
    tfind(&s, &arena->free, towards_best_fit);
    return s.best;
}

/* Returns the part after the first `bytes`. Neither part may be in a tree by size. */
static weft_block *cut(weft_block *block, size_t bytes) {
    weft_block *rest = weft_shmem_record(owner, 1, sizeof *rest);
    *rest = (weft_block){block->offset + bytes, block->bytes - bytes, 0, block, block->after};
    if (block->after) block->after->before = rest;
    block->after = rest;
    block->bytes = bytes;
    return rest;
}

static void swallow_next(weft_block *block) {
    weft_block *next = block->after;
    block->bytes += next->bytes;
    block->after = next->after;
    if (block->after) block->after->before = block;
    free(next);
}

static void swallow_gap(weft_arena *arena, weft_block *block) {
    if (!block->after || block->after->asked) return;
    tdelete(block->after, &arena->free, by_size);
    swallow_next(block);
}

static size_t whole_units(size_t bytes) {
    return (size_t)weft_round_up((int64_t)bytes, WEFT_ARENA_UNIT);
}

static void trim(weft_arena *arena, weft_block *block, size_t asked) {
    block->asked = asked;
    if (block->bytes > whole_units(asked))
        enter(&arena->free, cut(block, whole_units(asked)), by_size);
}

weft_arena weft_arena_new(size_t capacity) {
    weft_arena arena = {weft_shmem_record(owner, 1, sizeof *arena.first), NULL, NULL};
    arena.first->bytes = capacity;
    enter(&arena.free, arena.first, by_size);
    return arena;
}

void weft_arena_delete(weft_arena *arena) {
    tdestroy(arena->used, free);
    tdestroy(arena->free, free);
    *arena = (weft_arena){NULL, NULL, NULL};
}

static size_t lead_of(const weft_block *gap, size_t alignment) {
    return -gap->offset & (alignment - 1);
}

weft_block *weft_arena_take(weft_arena *arena, size_t bytes, size_t alignment) {
    weft_block *block = best_fit(arena, bytes);
    if (block && lead_of(block, alignment) > block->bytes - bytes)
        block = best_fit(arena, whole_units(bytes) + alignment - WEFT_ARENA_UNIT);
    if (!block) return NULL;
    tdelete(block, &arena->free, by_size);
    if (lead_of(block, alignment)) {
        block = cut(block, lead_of(block, alignment));
        enter(&arena->free, block->before, by_size);
    }
    trim(arena, block, bytes);
    enter(&arena->used, block, by_offset);
    return block;
}

void weft_arena_give_back(weft_arena *arena, weft_block *block) {
    tdelete(block, &arena->used, by_offset);
    block->asked = 0;
    swallow_gap(arena, block);
    if (block->before && !block->before->asked) {
        block = block->before;
        tdelete(block, &arena->free, by_size);
        swallow_next(block);
    }
    enter(&arena->free, block, by_size);
}

bool weft_arena_resize(weft_arena *arena, weft_block *block, size_t bytes) {
    const size_t gap = block->after && !block->after->asked ? block->after->bytes : 0;
    if (bytes > block->bytes + gap) return false;
    swallow_gap(arena, block);
    trim(arena, block, bytes);
    return true;
}

weft_block *weft_arena_find(const weft_arena *arena, size_t offset) {
    weft_block *const *node =
        (weft_block *const *)tfind(&(weft_block){.offset = offset}, &arena->used, by_offset);
    return node ? *node : NULL;
}
