/* Running one thread's items of a tile, for loops and reductions. */
#ifndef WEFT_DEVICE_ITEMS_H
#define WEFT_DEVICE_ITEMS_H

#include "pattern.h"
#include "tile.h"

static inline weft_form weft_form_of(const weft_body *body) {
    return (weft_form){body->rank, weft_group_size((weft_pattern)body->pattern, body->value_size)};
}

/* A pattern may put a function of its own around each item, which gets this for its arguments. */
typedef struct {
    const weft_body *body;
    const void *arguments;
} weft_inner_kernel;

#define WEFT_AROUND(body, function) (&(weft_body){.rank = (body)->rank, .call = (function)})

/* Runs the thread's next `count` items as straight-line code, if it has that many left. */
static inline bool weft_run_batch(const weft_body *body, uint32_t count, bool adjacent,
                                  const weft_gpu_launch *launch, const void *arguments,
                                  weft_walk *walk, void *partial) {
    if (count == 0 || !weft_walk_has(walk, launch, weft_form_of(body), count, adjacent))
        return false;
#pragma clang loop unroll(full)
    for (uint32_t k = 0; k < count; k++) {
        int64_t index[WEFT_MAX_RANK];
        weft_walk_peek(walk, launch, weft_form_of(body), k, adjacent, index);
        body->call(arguments, index, partial, true);
        /* Items that share a value in memory are not independent. */
        if (!weft_value_is_large(body->value_size)) weft_gpu_item_end();
    }
    weft_walk_skip(walk, launch, weft_form_of(body), count, adjacent);
    return true;
}

/*
 * A walk that is short or spread runs as halving batches, so it too seldom waits for memory. There
 * is no loop, since one would keep a pointer in registers for every access of a batch.
 */
static inline void weft_run_tile(const weft_body *body, uint32_t items,
                                 const weft_gpu_launch *launch, const void *arguments,
                                 uint64_t tile, void *partial) {
    _Static_assert(WEFT_MOST_ITEMS == 16, "one batch for each power of two");
    weft_walk walk;
    weft_walk_begin(&walk, launch, weft_form_of(body), tile, weft_gpu_thread());
    const bool may_be_whole = body->rank == 1 || items == 1 || launch->tiling.is_adjacent;
    if (may_be_whole && weft_run_batch(body, items, true, launch, arguments, &walk, partial))
        return;
    weft_run_batch(body, items / 2, false, launch, arguments, &walk, partial);
    weft_run_batch(body, items / 4, false, launch, arguments, &walk, partial);
    weft_run_batch(body, items / 8, false, launch, arguments, &walk, partial);
    weft_run_batch(body, items / 16, false, launch, arguments, &walk, partial);
}

#endif
