/*
 * Adds a batch of doubles to an exact sum, with vectors. Adding a term to a far larger constant
 * rounds it to a whole number of that constant's last bits, and such sums add up as integers.
 * What the rounding leaves is exact, and goes on to a smaller constant.
 */
#include "base/arithmetic.h"
#include "base/settings.h"

#include <fenv.h>
#include <float.h>
#include <weft/exact.h>
#include <weft/kernel.h>

enum { MOST_PASSES = 4 }; /* of 104 bits each; terms that span more are quicker one by one */

typedef union {
    uint64_t bits;
    double value;
} real;

/* Halfway between two powers, so that a term of either sign leaves its exponent alone. */
static real grid_at(int64_t exponent) {
    return (real){(uint64_t)(2 * weft_max(exponent, 1) + 1) << (WEFT_FRACTION_BITS - 1)};
}

static void deposit(weft_exact *sum, uint64_t total, int64_t count, real grid) {
    weft_exact_deposit(sum->word, (int64_t)(total - (uint64_t)count * grid.bits),
                       weft_exponent_of((int64_t)grid.bits) - 1, weft_add_alone);
}

/* Returns whether anything is left of the terms. */
WEFT_INLINE bool take_leading_bits(weft_exact *sum, double *terms, int64_t count,
                                   int64_t exponent) {
    const real coarse = grid_at(exponent), fine = grid_at(exponent - WEFT_FRACTION_BITS);
    uint64_t high = 0, low = 0, left = 0;
    WEFT_PRAGMA(GCC unroll 2)
    for (int64_t k = 0; k < count; k++) {
        const real first = {.value = coarse.value + terms[k]};
        const double rest = terms[k] - (first.value - coarse.value);
        const real second = {.value = fine.value + rest};
        terms[k] = rest - (second.value - fine.value);
        high += first.bits;
        low += second.bits;
        left |= (real){.value = terms[k]}.bits;
    }
    deposit(sum, high, count, coarse);
    deposit(sum, low, count, fine);
    return left << 1;
}

WEFT_INLINE void add_batch(weft_exact *sum, double *terms, int64_t count) {
    uint32_t largest = 0;
    for (int64_t k = 0; k < count; k++) {
        const uint32_t leading = (uint32_t)((real){.value = terms[k]}.bits >> 31);
        largest = leading > largest ? leading : largest;
    }
    int64_t exponent = (largest >> (WEFT_FRACTION_BITS - 31)) + 2;
    for (int pass = 0; pass < MOST_PASSES && exponent < WEFT_SPECIAL_EXPONENT - 1; pass++) {
        if (!take_leading_bits(sum, terms, count, exponent)) return;
        exponent -= 2 * (int64_t)WEFT_FRACTION_BITS;
    }
    for (int64_t k = 0; k < count; k++) weft_exact_take(sum->word, terms[k], weft_add_alone);
}

#ifdef __x86_64__
#define COMPILED_FOR(features) __attribute__((target(features), noinline)) WEFT_TUNED_for
#else
#define COMPILED_FOR(features) __attribute__((noinline)) WEFT_TUNED_for
#endif

COMPILED_FOR("sse2") static void add_plainly(weft_exact *sum, double *terms, int64_t count) {
    add_batch(sum, terms, count);
}

COMPILED_FOR(WEFT_AVX2_FEATURES)
static void add_with_avx2(weft_exact *sum, double *terms, int64_t count) {
    add_batch(sum, terms, count);
}

COMPILED_FOR(WEFT_AVX512_FEATURES)
static void add_with_avx512(weft_exact *sum, double *terms, int64_t count) {
    add_batch(sum, terms, count);
}

/* A program may have chosen another rounding, or to flush subnormals, as -ffast-math does. */
static bool rounds_by_default(void) {
    static const volatile double tiny = DBL_TRUE_MIN;
    return 1 + tiny == 1 && 1 - tiny == 1 && tiny + tiny > 0;
}

void weft_cpu_exact_add_batch(weft_exact *sum, double *terms, int64_t count) {
    const bool is_default = rounds_by_default();
    femode_t own;
    if (!is_default) {
        fegetmode(&own);
        fesetmode(FE_DFL_MODE);
    }
    (weft_setting.isa == WEFT_ISA_AVX512   ? add_with_avx512
     : weft_setting.isa == WEFT_ISA_VECTOR ? add_with_avx2
                                           : add_plainly)(sum, terms, count);
    if (!is_default) fesetmode(&own);
}
