/*
 * Exact sums of doubles. Nothing is rounded until the end, so the answer has the same bits on every
 * back end and in any order.
 *
 *     WEFT_REDUCE(total, (i), (weft_exact_sum_f64, sum), (const double *, x)) {
 *         weft_exact_add(sum, x[i]);
 *     }
 *
 * The reducer's value is a weft_exact, and one that is all zeros is the identity.
 */
#ifndef WEFT_EXACT_H
#define WEFT_EXACT_H

#include <weft/detail/exact.h>
#include <weft/reducer.h>

WEFT_INLINE void weft_exact_add(weft_exact *sum, double x) { WEFT_ON_THIS_SIDE(exact_add)(sum, x); }

/**
 * The nearest double to the sum, with ties to even, or an infinity if it is too large. It is NaN if
 * a term was, or if terms were infinite with both signs. A sum of zero is +0.
 */
WEFT_INLINE double weft_exact_value(const weft_exact *sum) {
    const uint64_t bits = weft_exact_round(sum);
    double value;
    __builtin_memcpy(&value, &bits, sizeof value);
    return value;
}

WEFT_DECLARE_REDUCER(weft_exact_sum_f64, weft_exact, WEFT_SUMS_EXACTLY, 0)

WEFT_CALLBACK void weft_identity_of_weft_exact_sum_f64(void *value) {
    *(weft_exact *)value = (weft_exact){NULL, {0}};
}

WEFT_CALLBACK void weft_join_of_weft_exact_sum_f64(void *left, const void *right) {
    WEFT_ON_THIS_SIDE(exact_join)(left, right);
}

#endif
