#ifndef WEFT_BASE_ARITHMETIC_H
#define WEFT_BASE_ARITHMETIC_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

static inline int64_t weft_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t weft_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline size_t weft_least(size_t a, size_t b) { return a < b ? a : b; }

/* Rounds up, for any n >= 0. */
static inline int64_t weft_ceil_div(int64_t n, int64_t divisor) {
    return n / divisor + (n % divisor != 0);
}

static inline int64_t weft_round_up(int64_t n, int64_t unit) {
    return weft_ceil_div(n, unit) * unit;
}

/* Rounds down, for n >= 1. */
static inline int weft_log2(int64_t n) { return 63 - __builtin_clzll((uint64_t)n); }

static inline bool weft_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes) {
    return a_bytes && b_bytes &&
           ((uintptr_t)a - (uintptr_t)b < b_bytes || (uintptr_t)b - (uintptr_t)a < a_bytes);
}

#endif
