/*
 * Random numbers from Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). A stream is a pure
 * function of its seed and number, so each item of a kernel can make its own, and every back end
 * draws the same bits.
 */
#ifndef WEFT_RANDOM_H
#define WEFT_RANDOM_H

#include <weft/detail/failure.h>

/** Replaces a counter by its random block. */
WEFT_INLINE void weft_philox(uint32_t block[4], uint64_t key) {
    uint32_t low_key = (uint32_t)key, high_key = (uint32_t)(key >> 32);
    WEFT_PRAGMA(GCC unroll 10)
    for (int round = 0; round < 10; round++, low_key += 0x9e3779b9, high_key += 0xbb67ae85) {
        const uint64_t first = (uint64_t)block[0] * 0xd2511f53,
                       second = (uint64_t)block[2] * 0xcd9e8d57;
        block[0] = (uint32_t)(second >> 32) ^ block[1] ^ low_key;
        block[1] = (uint32_t)second;
        block[2] = (uint32_t)(first >> 32) ^ block[3] ^ high_key;
        block[3] = (uint32_t)first;
    }
}

/** A plain value, which may be stored and resumed. Two draws come from each block. */
typedef struct {
    uint64_t seed, stream;
    uint64_t position; /**< the draws so far */
    uint64_t next;
} weft_random;

WEFT_INLINE weft_random weft_random_stream(uint64_t seed, uint64_t stream) {
    return (weft_random){seed, stream, 0, 0};
}

/** One draw: 64 random bits. */
WEFT_INLINE uint64_t weft_random_bits(weft_random *random) {
    const uint64_t position = random->position++, number = position / 2;
    if (position % 2) return random->next;
    uint32_t block[4] = {(uint32_t)number, (uint32_t)(number >> 32), (uint32_t)random->stream,
                         (uint32_t)(random->stream >> 32)};
    weft_philox(block, random->seed);
    random->next = (uint64_t)block[3] << 32 | block[2];
    return (uint64_t)block[1] << 32 | block[0];
}

/** Passes over any number of draws, at the cost of one. */
WEFT_INLINE void weft_random_skip(weft_random *random, uint64_t draws) {
    random->position += draws;
    if (random->position % 2 == 0) return;
    random->position--;
    weft_random_bits(random);
}

/** From 0 up to but not including 1, in one draw. */
WEFT_INLINE double weft_random_uniform(weft_random *random) {
    return (double)(int64_t)(weft_random_bits(random) >> 11) * 0x1p-53;
}

WEFT_INLINE float weft_random_uniform_f32(weft_random *random) {
    return (float)(int32_t)(weft_random_bits(random) >> 40) * 0x1p-24F;
}

/** From `low` to `high`, both included, without bias. It takes one draw, and rarely more. */
WEFT_INLINE int64_t weft_random_in(weft_random *random, int64_t low, int64_t high) {
    if (high < low)
        WEFT_STOP("no random integer lies from %lld to %lld; give the lower bound first",
                  (long long)low, (long long)high);
    const uint64_t choices = (uint64_t)high - (uint64_t)low + 1;
    for (;;) { /* Lemire's method */
        const uint64_t bits = weft_random_bits(random);
        const __uint128_t scaled = (__uint128_t)bits * choices;
        if (!choices) return (int64_t)bits;
        if ((uint64_t)scaled >= choices || (uint64_t)scaled >= -choices % choices)
            return (int64_t)((uint64_t)low + (uint64_t)(scaled >> 64));
    }
}

/*
 * Math libraries differ in their last bits, and compilers in what they fuse. So the series below
 * use only operations that IEEE 754 fixes, and spell out every fused one.
 */

/* The logarithm of n / 2^53, as 2 atanh((m - 1) / (m + 1)) of a significand m near 1. */
WEFT_INLINE double weft_log_of_fraction(uint64_t n) {
    const int zeros = __builtin_clzll(n), is_large = n << zeros > 0xb504f333f9de6484; /* root 2 */
    const double m = (double)(int64_t)(n << zeros >> (1 + is_large)),
                 s = (m - 0x1p62) / (m + 0x1p62), square = s * s;
    double series = 0;
    WEFT_PRAGMA(GCC unroll 11)
    for (int k = 21; k > 0; k -= 2) series = __builtin_fma(series, square, 2.0 / k);
    return __builtin_fma(10 - zeros + is_large, 0x1.62e42fefa39efp-1, series * s);
}

/* For angles up to a quarter turn. */
WEFT_INLINE double weft_sine_of(double angle) {
    const double square = angle * angle;
    double series = 1;
    WEFT_PRAGMA(GCC unroll 10)
    for (int k = 20; k > 0; k -= 2)
        series = __builtin_fma(series, square * (-1.0 / (k * (k + 1))), 1);
    return series * angle;
}

/** With mean 0 and variance 1, in two draws, by Box and Muller's method. Link with -lm. */
WEFT_INLINE double weft_random_normal(weft_random *random) {
    const double radius =
        __builtin_sqrt(-2 * weft_log_of_fraction(weft_random_bits(random) >> 11 | 1));
    const int64_t turn = (int64_t)weft_random_bits(random) >> 10 | 1;
    return __builtin_fma(radius, weft_sine_of((double)turn * 0x1.921fb54442d18p-53), 0);
}

#endif
