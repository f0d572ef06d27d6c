/* Which indices a thread of a tile runs. The host chooses the tiling in src/backend/gpu/shape.c. */
#ifndef WEFT_DEVICE_TILE_H
#define WEFT_DEVICE_TILE_H

#include "launch.h"

/* A thread's items lie `step` apart in the first dimension, while `offset` is within its extent. */
typedef struct {
    int64_t index[WEFT_MAX_RANK]; /* all but the first */
    uint64_t offset, step;
} weft_walk;

static inline uint64_t weft_clip(uint64_t n, bool small) { return small ? (uint32_t)n : n; }

static inline bool weft_walk_decode(weft_walk *walk, const weft_gpu_launch *launch, int64_t rank,
                                    uint64_t tile, uint32_t thread, bool small) {
    const weft_tiling *tiling = &launch->tiling;
    const weft_axis *last = &launch->axis[rank - 1];
    const uint32_t y = thread * tiling->width_reciprocal >> 16, x = thread - y * tiling->width;
    const uint64_t across = weft_split(&tile, &tiling->tiles_per_row, small);
    const uint64_t column = weft_clip(across * tiling->width + x - tiling->skew, small);
    walk->index[rank - 1] = (int64_t)((uint64_t)last->begin + column);

    uint64_t row = weft_clip(tile * tiling->height + y, small);
    for (int64_t d = rank - 2; d > 0; d--)
        walk->index[d] = launch->axis[d].begin + (int64_t)weft_split(&row, &launch->axis[d].extent, small);
    walk->offset = weft_clip(row * tiling->pitch, small);
    walk->step = tiling->step;
    return (y < tiling->height) & (column < weft_clip(last->extent.divisor, small)) & (row < weft_clip(tiling->slots, small));
}

/* Returns false if the thread lies outside the box. */
static inline bool weft_walk_begin(weft_walk *walk, const weft_gpu_launch *launch, int64_t rank,
                                   uint64_t tile, uint32_t thread) {
    if (rank == 1) {
        walk->offset = tile * (uint64_t)(launch->items * WEFT_GROUP_SIZE) + thread;
        walk->step = WEFT_GROUP_SIZE;
        return true;
    }
    /* A GPU builds 64-bit products from several instructions, so the usual case has its own code. */
    return launch->tiling.is_small ? weft_walk_decode(walk, launch, rank, tile, thread, true)
                                   : weft_walk_decode(walk, launch, rank, tile, thread, false);
}

#endif
