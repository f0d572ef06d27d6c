#include "base/arithmetic.h"
#include "view/plan.h"

#include <stdlib.h>

/* So that a GPU can keep offsets within a tile in 32 bits. */
static const int64_t most_reach = INT32_MAX / WEFT_MOST_AXES;

/* The first axis in a side's order that the tile does not cover, or -1; and the units up to there.
 */
static int frontier(const weft_copy_plan *plan, const int *order, const int64_t *tile,
                    int64_t *run) {
    *run = 1;
    for (int k = 0; k < plan->rank; k++) {
        *run *= tile[order[k]];
        if (tile[order[k]] < plan->axis[order[k]].extent) return order[k];
    }
    return -1;
}

static bool grow(const weft_copy_plan *plan, int a, int64_t most_units, int64_t *tile,
                 int64_t *units) {
    const weft_copy_axis *axis = &plan->axis[a];
    const int64_t others = *units / tile[a],
                  stride =
                      weft_max(axis->stride[WEFT_TO], llabs(axis->stride[WEFT_FROM])) / plan->unit;
    const int64_t grown = weft_min(weft_min(2 * tile[a], axis->extent),
                                   weft_min(most_units / others, 1 + most_reach / stride));
    /* A little more along a long axis would only take its runs off the cache lines. */
    if (grown <= tile[a] || (grown < 2 * tile[a] && grown < axis->extent && tile[a] >= 8))
        return false;
    tile[a] = grown;
    *units = others * grown;
    return true;
}

/* Lengthens whichever side's run is shorter. So at most two axes are covered only in part. */
void weft_plan_tile(const weft_copy_plan *plan, int64_t most_units, int64_t *tile) {
    int order[WEFT_SIDES][WEFT_MOST_AXES];
    for (weft_side side = 0; side < WEFT_SIDES; side++) weft_plan_order(plan, side, order[side]);
    for (int a = 0; a < plan->rank; a++) tile[a] = 1;
    for (int64_t units = 1;;) {
        int64_t to_run, from_run;
        const int to = frontier(plan, order[WEFT_TO], tile, &to_run),
                  from = frontier(plan, order[WEFT_FROM], tile, &from_run);
        if (to < 0 || from < 0) return;
        const int first = to_run <= from_run ? to : from, second = to + from - first;
        if (!grow(plan, first, most_units, tile, &units) &&
            !grow(plan, second, most_units, tile, &units))
            return;
    }
}
