/*
 * Two sides share a byte if whole multiples of their strides add up to a certain distance. Taken
 * from the largest stride down, few multiples of each leave a rest that the smaller ones can make.
 */
#include "base/arithmetic.h"
#include "view/plan.h"

#include <stdlib.h>

enum { MOST_TRIES = 1 << 16 };

typedef struct {
    int64_t stride, most;
    int64_t reach, divisor; /* of the sums of this term and those after it */
} term;

typedef struct {
    term terms[WEFT_SIDES * WEFT_MOST_AXES + 1];
    int count;
    int64_t slack; /* that bytes within the two units can make up */
    int tries;
} equation;

static int64_t common_divisor(int64_t a, int64_t b) {
    for (int64_t rest; b > 0; a = b, b = rest) rest = a % b;
    return a;
}

static void add_term(equation *e, int64_t stride, int64_t most) {
    int at = 0;
    while (at < e->count && e->terms[at].stride > stride) at++;
    if (at == e->count || e->terms[at].stride != stride) {
        for (int k = e->count++; k > at; k--) e->terms[k] = e->terms[k - 1];
        e->terms[at] = (term){.stride = stride};
    }
    e->terms[at].most += most;
}

// NOLINTNEXTLINE(misc-no-recursion): one level for each term
static bool can_make(equation *e, int first, int64_t distance) {
    const term *t = &e->terms[first];
    if (first == e->count) return distance <= e->slack;
    if (distance % t->divisor > e->slack) return false;
    const int64_t least = weft_ceil_div(weft_max(0, distance - t[1].reach - e->slack), t->stride);
    for (int64_t times = weft_min(t->most, distance / t->stride); times >= least; times--)
        if (++e->tries > MOST_TRIES || can_make(e, first + 1, distance - times * t->stride))
            return true;
    return false;
}

bool weft_plan_overlaps(const weft_copy_plan *plan) {
    int64_t to_bytes, from_bytes;
    const uintptr_t to = (uintptr_t)weft_plan_span(plan, WEFT_TO, &to_bytes),
                    from = (uintptr_t)weft_plan_span(plan, WEFT_FROM, &from_bytes);
    if (to >= from + (uintptr_t)from_bytes || from >= to + (uintptr_t)to_bytes) return false;

    /* The destination counts up from its first byte, and the source down from its last. */
    equation e = {.slack = 2 * (plan->unit - 1)};
    for (const weft_copy_axis *axis = plan->axis; axis < plan->axis + plan->rank; axis++)
        for (weft_side side = 0; side < WEFT_SIDES; side++)
            if (axis->stride[side]) add_term(&e, llabs(axis->stride[side]), axis->extent - 1);
    for (term *t = e.terms + e.count; t-- > e.terms;) {
        t->reach = t[1].reach + t->stride * t->most;
        t->divisor = common_divisor(t->stride, t[1].divisor);
    }
    return can_make(&e, 0, (int64_t)(from + (uintptr_t)from_bytes - 1 - to));
}
