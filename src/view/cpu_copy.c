/* Strided copies on the CPU, tile by tile. */
#include "base/arithmetic.h"
#include "view/plan.h"

#include <string.h>
#include <weft/kernel.h>

enum {
    TILE_BYTES = 32 << 10,
    SHORT_LOOP = 8,
    LONG_RUN_BYTES = 256,   /* for which memcpy repays its call */
    COLLIDING_STRIDE = 512, /* rows so far apart share few cache sets */
    PADDING = 64,           /* keeps the rows of the buffer in different cache sets */
};

typedef struct {
    weft_copy_plan plan;
    int64_t tile[WEFT_MOST_AXES];
    int source_axis; /* the source's fastest */
} tiling;

static inline __attribute__((always_inline)) void copy_plane(char *restrict to,
                                                             const char *restrict from,
                                                             weft_copy_axis inner,
                                                             weft_copy_axis outer, int64_t unit) {
    const int64_t to_step = inner.stride[WEFT_TO], from_step = inner.stride[WEFT_FROM];
    for (int64_t row = 0; row < outer.extent;
         row++, to += outer.stride[WEFT_TO], from += outer.stride[WEFT_FROM]) {
        if (to_step == unit && from_step == unit && inner.extent * unit >= LONG_RUN_BYTES) {
            memcpy(to, from, (size_t)(inner.extent * unit));
        } else if (to_step == unit) {
#pragma GCC unroll 4
            for (int64_t k = 0; k < inner.extent; k++)
                memcpy(to + k * unit, from + k * from_step, (size_t)unit);
        } else {
#pragma GCC unroll 4
            for (int64_t k = 0; k < inner.extent; k++)
                memcpy(to + k * to_step, from + k * from_step, (size_t)unit);
        }
    }
}

static __attribute__((noinline)) void copy_any_plane(char *to, const char *from,
                                                     const weft_copy_axis *axis, int64_t unit) {
    switch (unit) {
    case 1: copy_plane(to, from, axis[0], axis[1], 1); break;
    case 2: copy_plane(to, from, axis[0], axis[1], 2); break;
    case 4: copy_plane(to, from, axis[0], axis[1], 4); break;
    case 8: copy_plane(to, from, axis[0], axis[1], 8); break;
    default: copy_plane(to, from, axis[0], axis[1], WEFT_WIDEST_UNIT);
    }
}

static void swap(weft_copy_axis *a, weft_copy_axis *b) {
    const weft_copy_axis kept = *a;
    *a = *b;
    *b = kept;
}

/* Loops over a box, with `inner` innermost unless it is short. A tile stays cached in any order. */
static __attribute__((noinline)) void copy_box(weft_copy_plan box, int inner) {
    weft_copy_axis *axis = box.axis;
    if (box.rank == 1) axis[box.rank++] = (weft_copy_axis){.extent = 1};
    for (int a = 0; a < box.rank && axis[inner].extent < SHORT_LOOP; a++)
        if (axis[a].extent > axis[inner].extent) inner = a;
    for (int a = inner; a > 0; a--) swap(&axis[a], &axis[a - 1]);
    int64_t index[WEFT_MOST_AXES] = {0}, to = 0, from = 0;
    for (int a = 0; a < box.rank;) {
        copy_any_plane(box.data[WEFT_TO] + to, box.data[WEFT_FROM] + from, axis, box.unit);
        for (a = 2; a < box.rank; a++) {
            const int64_t step = ++index[a] < axis[a].extent ? 1 : 1 - axis[a].extent;
            to += step * axis[a].stride[WEFT_TO];
            from += step * axis[a].stride[WEFT_FROM];
            if (step == 1) break;
            index[a] = 0;
        }
    }
}

/* Reading rows and writing rows uses each cache line whole, however the rows collide in the cache.
 */
static __attribute__((noinline)) void copy_through_buffer(const weft_copy_plan *box,
                                                          int source_axis) {
    _Alignas(64) char buffer[2 * TILE_BYTES];
    weft_copy_plan in = *box, out = *box;
    in.data[WEFT_TO] = out.data[WEFT_FROM] = buffer;
    int order[WEFT_MOST_AXES];
    weft_plan_order(box, WEFT_FROM, order);
    int64_t stride = box->unit;
    bool is_padded = false;
    for (int k = 0; k < box->rank; k++) {
        in.axis[order[k]].stride[WEFT_TO] = out.axis[order[k]].stride[WEFT_FROM] = stride;
        stride *= box->axis[order[k]].extent;
        if (is_padded || stride % ((int64_t)2 * PADDING) != 0) continue;
        stride += PADDING;
        is_padded = true;
    }
    copy_box(in, source_axis);
    copy_box(out, 0);
}

WEFT_HOST_FOR(copy_tile, (number), (const tiling *, t)) {
    weft_copy_plan box = t->plan;
    int64_t rest = number;
    int source_axis = 0;
    box.rank = 0;
    for (int a = 0; a < t->plan.rank; a++) {
        weft_copy_axis axis = t->plan.axis[a];
        if (t->tile[a] < axis.extent) {
            const int64_t tiles = weft_ceil_div(axis.extent, t->tile[a]),
                          first = rest % tiles * t->tile[a];
            rest /= tiles;
            for (weft_side side = 0; side < WEFT_SIDES; side++)
                box.data[side] += first * axis.stride[side];
            axis.extent = weft_min(t->tile[a], axis.extent - first);
        }
        if (a == t->source_axis && axis.extent > 1) source_axis = box.rank;
        if (axis.extent > 1 || a == 0) box.axis[box.rank++] = axis;
    }
    const bool transposes =
        source_axis > 0 && weft_min(box.axis[0].extent, box.axis[source_axis].extent) >= SHORT_LOOP;
    const bool wastes_lines =
        box.unit < (int64_t)sizeof(double) || box.axis[0].stride[WEFT_FROM] % COLLIDING_STRIDE == 0;
    if (transposes && wastes_lines) copy_through_buffer(&box, source_axis);
    else copy_box(box, 0);
}

weft_status weft_copy_on_cpu(weft_policy policy, const weft_copy_plan *plan) {
    tiling t = {.plan = *plan};
    int order[WEFT_MOST_AXES];
    weft_plan_order(plan, WEFT_FROM, order);
    t.source_axis = order[0];
    weft_plan_tile(plan, TILE_BYTES / plan->unit, t.tile);
    int64_t tiles = 1;
    for (int a = 0; a < plan->rank; a++) tiles *= weft_ceil_div(plan->axis[a].extent, t.tile[a]);
    return weft_for(policy, weft_range(tiles), copy_tile, &t);
}
