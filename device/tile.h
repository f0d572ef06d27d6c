/* Which indices a thread of a tile runs. The host chooses the tiling in src/backend/gpu/shape.c. */
#ifndef WEFT_DEVICE_TILE_H
#define WEFT_DEVICE_TILE_H

#include "launch.h"

/* What is left of a thread's items. They lie along the dimension whose axis has a step. */
typedef struct {
    int64_t index[WEFT_MAX_RANK]; /* of the next one */
    int64_t room;                 /* from there to the box's edge */
    uint32_t items;
} weft_walk;

/* What is constant for a kernel. */
typedef struct {
    int64_t rank;
    uint32_t threads;
} weft_form;

static inline uint64_t weft_clip(uint64_t n, bool small) { return small ? (uint32_t)n : n; }

static inline void weft_walk_place(weft_walk *walk, const weft_axis *axis, int64_t d,
                                   uint64_t offset, uint64_t *walked) {
    walk->index[d] = (int64_t)((uint64_t)axis[d].begin + offset);
    if (axis[d].step) *walked = offset;
}

static inline void weft_walk_decode(weft_walk *walk, const weft_gpu_launch *launch, int64_t rank,
                                    uint64_t tile, uint32_t thread, bool small) {
    const weft_tiling *tiling = &launch->tiling;
    const weft_axis *axis = launch->axis;
    const uint32_t y = thread * tiling->width_reciprocal >> 16, x = thread - y * tiling->width;
    const uint64_t across = weft_split(&tile, &tiling->tiles_per_row, small);
    const uint64_t column = weft_clip(across * tiling->width + x - tiling->skew, small);
    uint64_t row = weft_clip(tile * tiling->height + y, small), walked = 0;
    weft_walk_place(walk, axis, rank - 1, column, &walked);
    for (int64_t d = rank - 2; d > 0; d--)
        weft_walk_place(walk, axis, d, weft_split(&row, &axis[d].threads, small), &walked);
    weft_walk_place(walk, axis, 0, weft_clip(row * tiling->pitch, small), &walked);
    const bool inside = y < tiling->height &&
                        column < weft_clip(axis[rank - 1].threads.divisor, small) &&
                        row < weft_clip(axis[0].threads.divisor, small);
    walk->room = inside ? (int64_t)(launch->extent - walked) : 0;
}

static inline void weft_walk_begin(weft_walk *walk, const weft_gpu_launch *launch, weft_form form,
                                   uint64_t tile, uint32_t thread) {
    walk->items = launch->items;
    if (form.rank == 1) {
        const uint64_t offset = tile * (uint64_t)(launch->items * form.threads) + thread;
        walk->index[0] = (int64_t)((uint64_t)launch->begin + offset);
        walk->room = (int64_t)(launch->extent - offset);
    } else if (launch->tiling
                   .is_small) { /* a GPU needs several instructions for a 64-bit product */
        weft_walk_decode(walk, launch, form.rank, tile, thread, true);
    } else {
        weft_walk_decode(walk, launch, form.rank, tile, thread, false);
    }
}

/* Where `adjacent` is a constant, the compiler sees which loads a stencil's items share. */
static inline int64_t weft_walk_step(const weft_gpu_launch *launch, weft_form form, int64_t d,
                                     bool adjacent) {
    return form.rank == 1 ? form.threads : adjacent ? d == 0 : launch->axis[d].step;
}

static inline int64_t weft_walk_stride(const weft_gpu_launch *launch, weft_form form,
                                       bool adjacent) {
    return form.rank == 1 ? form.threads : adjacent ? 1 : launch->tiling.stride;
}

static inline bool weft_walk_has(const weft_walk *walk, const weft_gpu_launch *launch,
                                 weft_form form, uint32_t count, bool adjacent) {
    return walk->items >= count &&
           walk->room > (count - 1) * weft_walk_stride(launch, form, adjacent);
}

/* The indices of the k-th next item. */
static inline void weft_walk_peek(const weft_walk *walk, const weft_gpu_launch *launch,
                                  weft_form form, uint32_t k, bool adjacent, int64_t *index) {
    for (int64_t d = 0; d < form.rank; d++)
        index[d] = walk->index[d] + k * weft_walk_step(launch, form, d, adjacent);
}

static inline void weft_walk_skip(weft_walk *walk, const weft_gpu_launch *launch, weft_form form,
                                  uint32_t count, bool adjacent) {
    for (int64_t d = 0; d < form.rank; d++) /* which may pass INT64_MAX after the last item */
        walk->index[d] = (int64_t)((uint64_t)walk->index[d] +
                                   count * (uint64_t)weft_walk_step(launch, form, d, adjacent));
    walk->room -= count * weft_walk_stride(launch, form, adjacent);
    walk->items -= count;
}

#endif
