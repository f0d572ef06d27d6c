/*
 * Adds a batch of doubles to an exact sum. Most batches span few exponents, so they are cut into
 * windows of exponents, within each of which every term is two integers that vectors can add up.
 */
#include "base/arithmetic.h"
#include "base/settings.h"

#include <weft/exact.h>
#include <weft/kernel.h>

enum { WINDOW = 54, MOST_WINDOWS = 6 };
_Static_assert((int64_t)WEFT_EXACT_BATCH << WINDOW > 0, "a window's sums must not overflow");

typedef int64_t __attribute__((may_alias)) double_bits;

/* The normal terms whose exponents are at most `top`, and less than WINDOW below it. */
WEFT_INLINE void add_window(weft_exact *sum, const double_bits *terms, int64_t count, int64_t top) {
    int64_t high = 0, low = 0;
    for (int64_t k = 0; k < count; k++) {
        const uint64_t drop = (uint64_t)top - ((uint64_t)terms[k] << 1 >> (WEFT_FRACTION_BITS + 1));
        const int64_t significand = drop < WINDOW ? weft_significand_of(terms[k], true) : 0;
        high += significand >> drop % 64;
        low += (int64_t)((uint64_t)significand << 1 << (63 - drop % 64) >> (64 - WINDOW));
    }
    weft_exact_deposit(sum->word, high, (uint32_t)top - 1, weft_add_alone);
    weft_exact_deposit(sum->word, low, (uint32_t)top - 1 - WINDOW, weft_add_alone);
}

WEFT_INLINE void add_batch(weft_exact *sum, const double *batch, int64_t count, bool has_vectors) {
    const double_bits *terms = (const double_bits *)batch;
    uint64_t largest = 0, below_smallest = UINT64_MAX; /* a zero wraps, and so does not count */
    for (int64_t k = 0; has_vectors && k < count; k++) {
        const uint64_t magnitude = (uint64_t)terms[k] << 1;
        largest = magnitude > largest ? magnitude : largest;
        below_smallest = magnitude - 1 < below_smallest ? magnitude - 1 : below_smallest;
    }
    const int64_t highest = (int64_t)(largest >> (WEFT_FRACTION_BITS + 1)),
                  lowest = (int64_t)((below_smallest + 1) >> (WEFT_FRACTION_BITS + 1));
    if (has_vectors && !largest) return;
    if (lowest > WINDOW && highest < WEFT_SPECIAL_EXPONENT &&
        highest - lowest < (int64_t)MOST_WINDOWS * WINDOW)
        for (int64_t top = highest; top >= lowest; top -= WINDOW)
            add_window(sum, terms, count, top);
    else
        for (int64_t k = 0; k < count; k++) weft_exact_take(sum->word, batch[k], weft_add_alone);
}

#ifdef __x86_64__
#define COMPILED_FOR(features) __attribute__((target(features))) WEFT_TUNED_for
#else
#define COMPILED_FOR(features)
#endif

COMPILED_FOR(WEFT_AVX2_FEATURES)
static void add_with_vectors(weft_exact *sum, const double *batch, int64_t count) {
    add_batch(sum, batch, count, true);
}

COMPILED_FOR(WEFT_AVX512_FEATURES)
static void add_with_avx512(weft_exact *sum, const double *batch, int64_t count) {
    add_batch(sum, batch, count, true);
}

void weft_cpu_exact_add_batch(weft_exact *sum, const double *batch, int64_t count) {
    if (weft_setting.isa == WEFT_ISA_AVX512) add_with_avx512(sum, batch, count);
    else if (weft_setting.isa == WEFT_ISA_VECTOR) add_with_vectors(sum, batch, count);
    else add_batch(sum, batch, count, false);
}
