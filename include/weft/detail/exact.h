/*
 * A sum as one long fixed-point number. Digit k counts units of 2^(32k - 1074), and is 64 bits wide
 * so that carries are rare. All of this is integer arithmetic, which no compiler flag or rounding
 * mode can change.
 */
#ifndef WEFT_DETAIL_EXACT_H
#define WEFT_DETAIL_EXACT_H

#include <weft/detail/compiler.h>

/* After the digits, two words count the infinities. A NaN is one of each. */
enum {
    WEFT_EXACT_DIGITS = 68,
    WEFT_EXACT_ABOVE = 68,
    WEFT_EXACT_BELOW = 69,
    WEFT_EXACT_WORDS = 70
};
enum { WEFT_EXACT_BATCH = 256, WEFT_FRACTION_BITS = 52, WEFT_SPECIAL_EXPONENT = 0x7ff };

typedef struct {
    struct weft_intake *intake; /* where terms go instead, in a reduction's own partial result */
    int64_t word[WEFT_EXACT_WORDS];
} weft_exact;

/* Adds to a word, and returns whether that wrapped. */
typedef bool weft_word_adder(int64_t *word, int64_t amount);

WEFT_CALLBACK bool weft_add_alone(int64_t *word, int64_t amount) {
    return __builtin_add_overflow(*word, amount, word);
}

WEFT_INLINE void weft_exact_raise(int64_t *word, int64_t amount, weft_word_adder *adder) {
    for (; __builtin_expect(adder(word, amount), 0); word += 2) amount = amount < 0 ? -1 : 1;
}

/* Adds amount * 2^(position - 1074). */
WEFT_INLINE void weft_exact_deposit(int64_t *word, int64_t amount, uint32_t position,
                                    weft_word_adder *adder) {
    const uint32_t shift = position % 32;
    word += position / 32;
    weft_exact_raise(word, (uint32_t)amount << shift, adder);
    weft_exact_raise(word + 1, (uint32_t)(amount >> (32 - shift)), adder);
    weft_exact_raise(word + 2, amount >> 32 >> (32 - shift), adder);
}

WEFT_INLINE uint32_t weft_exponent_of(int64_t bits) {
    return (uint32_t)(bits >> WEFT_FRACTION_BITS) & WEFT_SPECIAL_EXPONENT;
}

/* With its sign, and its leading bit if it has one. */
WEFT_INLINE int64_t weft_significand_of(int64_t bits, bool is_normal) {
    const int64_t one = (int64_t)1 << WEFT_FRACTION_BITS, sign = bits >> 63;
    return (((bits & (one - 1)) | (is_normal ? one : 0)) ^ sign) - sign;
}

WEFT_INLINE void weft_exact_take(int64_t *word, double x, weft_word_adder *adder) {
    int64_t bits;
    __builtin_memcpy(&bits, &x, sizeof bits);
    const uint32_t exponent = weft_exponent_of(bits);
    if (exponent != WEFT_SPECIAL_EXPONENT) {
        weft_exact_deposit(word, weft_significand_of(bits, exponent), exponent - !!exponent, adder);
        return;
    }
    const bool is_nan = weft_significand_of(bits, false);
    adder(word + WEFT_EXACT_ABOVE, is_nan || bits > 0);
    adder(word + WEFT_EXACT_BELOW, is_nan || bits < 0);
}

WEFT_INLINE void weft_exact_merge(int64_t *word, const int64_t *other, weft_word_adder *adder) {
    WEFT_PRAGMA(GCC unroll 1)
    for (int k = 0; k < WEFT_EXACT_WORDS; k++)
        if (other[k]) weft_exact_raise(word + k, other[k], adder);
}

/* Carries the sum, or its negation, into digits of 32 bits. Returns whether that is negative. */
WEFT_INLINE bool weft_exact_settle(const int64_t *word, int64_t sign, uint32_t *digits) {
    int64_t carry = 0;
    WEFT_PRAGMA(GCC unroll 1)
    for (int k = 0; k < WEFT_EXACT_DIGITS; k++) {
        const int64_t low = sign * (uint32_t)word[k] + carry;
        digits[k] = (uint32_t)low;
        carry = sign * (word[k] >> 32) + (low >> 32);
    }
    return carry < 0;
}

/* The bits of the nearest double. */
static inline uint64_t weft_exact_round(const weft_exact *sum) {
    const uint64_t infinity = (uint64_t)WEFT_SPECIAL_EXPONENT << WEFT_FRACTION_BITS,
                   minus = (uint64_t)1 << 63, quiet = (uint64_t)1 << (WEFT_FRACTION_BITS - 1);
    if (sum->word[WEFT_EXACT_ABOVE]) return infinity | (sum->word[WEFT_EXACT_BELOW] ? quiet : 0);
    if (sum->word[WEFT_EXACT_BELOW]) return infinity | minus;
    uint32_t digits[WEFT_EXACT_DIGITS];
    const uint64_t sign = weft_exact_settle(sum->word, 1, digits) ? minus : 0;
    if (sign) weft_exact_settle(sum->word, -1, digits);
    int top = WEFT_EXACT_DIGITS - 1;
    while (top > 1 && !digits[top]) top--;
    uint64_t leading = (uint64_t)digits[top] << 32 | digits[top - 1];
    if (top == 1 && !(leading >> (WEFT_FRACTION_BITS + 1))) return sign | leading;

    const int zeros = __builtin_clzll(leading), exponent = 32 * (top + 1) - zeros - 53;
    const uint64_t next = top > 1 ? (uint64_t)digits[top - 2] << zeros : 0;
    bool is_inexact = (uint32_t)next;
    for (int k = 0; k < top - 2; k++) is_inexact |= digits[k] != 0;
    leading = leading << zeros | next >> 32 | is_inexact;
    const uint64_t kept = leading >> 11, rounds_up = (leading & 0x7ff) + (kept & 1) > 0x400;
    const uint64_t bits = ((uint64_t)exponent << WEFT_FRACTION_BITS) + kept + rounds_up;
    return sign | (bits < infinity ? bits : infinity);
}

void weft_gpu_exact_add(weft_exact *sum, double x);
void weft_gpu_exact_join(weft_exact *left, const weft_exact *right);

/* A CPU's reduction only collects terms, and the library adds each batch with vectors. */
typedef struct weft_intake {
    double *batch;
    int64_t count;
    weft_exact *total;
} weft_intake;

WEFT_API void weft_cpu_exact_add_batch(weft_exact *sum, double *terms,
                                       int64_t count); /* spoils them */

WEFT_INLINE void weft_cpu_exact_add(weft_exact *sum, double x) {
    weft_intake *intake = sum->intake;
    if (!intake) {
        weft_exact_take(sum->word, x, weft_add_alone);
        return;
    }
    intake->batch[intake->count++] = x;
    if (__builtin_expect(intake->count < WEFT_EXACT_BATCH, 1)) return;
    weft_cpu_exact_add_batch(intake->total, intake->batch, WEFT_EXACT_BATCH);
    intake->count = 0;
}

WEFT_INLINE void weft_cpu_exact_join(weft_exact *left, const weft_exact *right) {
    weft_exact_merge(left->intake ? left->intake->total->word : left->word, right->word,
                     weft_add_alone);
}

#endif
