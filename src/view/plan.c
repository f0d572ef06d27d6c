#include "view/plan.h"

#include <stdlib.h>

/* A source that repeats one value along an axis has no liking for any order there. */
static uint64_t distance_along(const weft_copy_axis *axis, weft_side side) {
    return axis->stride[side] ? (uint64_t)llabs(axis->stride[side]) : UINT64_MAX;
}

void weft_plan_order(const weft_copy_plan *plan, weft_side side, int *order) {
    for (int a = 0; a < plan->rank; a++) {
        int at = a;
        for (; at > 0 && distance_along(&plan->axis[order[at - 1]], side) >
                             distance_along(&plan->axis[a], side);
             at--)
            order[at] = order[at - 1];
        order[at] = a;
    }
}

static void turn_around(weft_copy_plan *plan, weft_copy_axis *axis) {
    for (weft_side side = 0; side < WEFT_SIDES; side++) {
        plan->data[side] += (axis->extent - 1) * axis->stride[side];
        axis->stride[side] = -axis->stride[side];
    }
}

static bool continues(const weft_copy_axis *inner, const weft_copy_axis *outer) {
    return outer->stride[WEFT_TO] == inner->extent * inner->stride[WEFT_TO] &&
           outer->stride[WEFT_FROM] == inner->extent * inner->stride[WEFT_FROM];
}

static bool starts_with_a_run(const weft_copy_plan *plan) {
    return plan->rank > 0 && plan->axis->stride[WEFT_TO] == plan->unit &&
           plan->axis->stride[WEFT_FROM] == plan->unit;
}

static void sort_and_merge(weft_copy_plan *plan) {
    int order[WEFT_MOST_AXES];
    weft_plan_order(plan, WEFT_TO, order);
    const weft_copy_plan old = *plan;
    plan->rank = 0;
    for (int k = 0; k < old.rank; k++) {
        const weft_copy_axis *axis = &old.axis[order[k]];
        if (axis->extent == 1) continue;
        if (plan->rank > 0 && continues(&plan->axis[plan->rank - 1], axis))
            plan->axis[plan->rank - 1].extent *= axis->extent;
        else plan->axis[plan->rank++] = *axis;
    }
}

/* The widest unit that divides a run of `bytes`, and every address that starts one. */
static int64_t widest_unit(const weft_copy_plan *plan, int first_axis, int64_t bytes) {
    uint64_t bits = WEFT_WIDEST_UNIT | (uint64_t)bytes | (uintptr_t)plan->data[WEFT_TO] |
                    (uintptr_t)plan->data[WEFT_FROM];
    for (int a = first_axis; a < plan->rank; a++)
        bits |= (uint64_t)plan->axis[a].stride[WEFT_TO] | (uint64_t)plan->axis[a].stride[WEFT_FROM];
    return (int64_t)(bits & -bits);
}

void weft_plan_simplify(weft_copy_plan *plan) {
    for (int a = 0; a < plan->rank; a++)
        if (plan->axis[a].stride[WEFT_TO] < 0) turn_around(plan, &plan->axis[a]);
    sort_and_merge(plan);
    if (!starts_with_a_run(plan)) return;
    const int64_t run = plan->axis->extent * plan->unit;
    plan->unit = widest_unit(plan, 1, run);
    *plan->axis = (weft_copy_axis){run / plan->unit, {plan->unit, plan->unit}};
    sort_and_merge(plan);
}

weft_copy_plan weft_plan_copy(const weft_any_view *to, const weft_any_view *from) {
    const int64_t size = (int64_t)to->size;
    weft_copy_plan plan = {{to->data, from->data}, 1, 1 + to->rank, {{size, {1, 1}}}};
    for (int d = 0; d < to->rank; d++)
        plan.axis[1 + d] =
            (weft_copy_axis){to->extent[d], {to->stride[d] * size, from->stride[d] * size}};
    weft_plan_simplify(&plan);
    return plan;
}

int64_t weft_plan_bytes(const weft_copy_plan *plan) {
    int64_t bytes = plan->unit;
    for (int a = 0; a < plan->rank; a++) bytes *= plan->axis[a].extent;
    return bytes;
}

bool weft_plan_is_contiguous(const weft_copy_plan *plan) {
    return plan->rank == 0 || (plan->rank == 1 && starts_with_a_run(plan));
}

char *weft_plan_span(const weft_copy_plan *plan, weft_side side, int64_t *bytes) {
    char *lowest = plan->data[side];
    *bytes = plan->unit;
    for (const weft_copy_axis *axis = plan->axis; axis < plan->axis + plan->rank; axis++) {
        const int64_t reach = (axis->extent - 1) * axis->stride[side];
        if (reach < 0) lowest += reach;
        *bytes += llabs(reach);
    }
    return lowest;
}
