/* Inputs that are the same in every run. */
#ifndef WEFT_BENCH_RANDOM_H
#define WEFT_BENCH_RANDOM_H

#include <stdint.h>

/* The high bits are the well mixed ones. */
static inline uint64_t random_bits(uint64_t counter) {
    const uint64_t z = counter * 0x9e3779b97f4a7c15;
    return (z ^ z >> 32) * 0xd6e8feb86659fd93;
}

/* In [0, 1). */
static inline double fraction_of(uint64_t bits) { return (double)(int64_t)(bits >> 12) * 0x1p-52; }

#endif
