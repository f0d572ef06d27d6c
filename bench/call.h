/* The operations that `bench` asks each side to run. */
#ifndef WEFT_BENCH_CALL_H
#define WEFT_BENCH_CALL_H

#include "side.h"

#include <stdint.h>

typedef enum {
    EMPTY,     /* one item that does nothing */
    TINY,      /* TINY_LAUNCHES launches of out[i] = x[i] + 1, and one fence */
    ALLOCATE,  /* allocate and free n bytes, not zeroed */
    FILL,      /* out[i] = 3 */
    COPY,      /* out[i] = x[i] */
    TRIAD,     /* out[i] = x[i] + 3 * y[i] */
    WAVES,     /* out[i] = exp(-x[i]) * sin(y[i]) */
    DOT,       /* result[0] */
    SUM,       /* result[0] */
    MINLOC,    /* result[0] and its index, result[1] */
    MOMENTS,   /* result[k] is the sum of x[i]^(k + 1), for k < 3: a struct reducer */
    BINS,      /* a 400-byte reducer: result[0] counts the x[i] in the first of BIN_COUNT bins */
    EXCLUSIVE, /* a sum scan of x into out */
    INCLUSIVE,
    COMPACT,   /* out gets the x[i] below 1, in order, and result[0] their number */
    STENCIL,   /* 7 points, over the inside of a box */
    BOX_SUM,   /* result[0] */
    BOX_SCALE, /* out = 3 * x, over a box */
} bench_operation;

typedef enum { F64, F32, I64, I32, U8 } bench_type;

enum { TINY_LAUNCHES = 1000, BIN_COUNT = 50 };

struct bench_call {
    bench_operation operation;
    bench_type type;
    int64_t n, extent[3]; /* row-major, with product n */
    void *x, *y, *out;    /* in the side's own memory */
    double result[3];
};

#endif
