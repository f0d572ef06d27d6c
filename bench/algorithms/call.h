/* The atomics and algorithms that `bench-algorithms` asks each side to run. */
#ifndef WEFT_BENCH_ALGORITHMS_CALL_H
#define WEFT_BENCH_ALGORITHMS_CALL_H

#include "../side.h"

#include <stdint.h>

typedef enum {
    RESTORE,     /* untimed: copy `count` bytes of x to out */
    ATOMIC_ADD,  /* out[x[i]] += 1 */
    ATOMIC_MAX,  /* out[x[i]] = max of that and i */
    SCATTER,     /* the same as ATOMIC_ADD, by the library's own choice */
    TOKENS,      /* out[x[i]] = 1, while holding a token */
    COLUMN_SUMS, /* of x, whose rows have `length` */
    SELECT,      /* the items of x below a half */
    PARTITION,   /* by the same rule */
    UNIQUE,
    SORT,        /* out, in place */
    SORT_BY_KEY, /* the same, with `count` values of 4 bytes behind the keys */
    SEARCH,      /* the lower bound of each x[i] among the multiples of 1 / length in y */
    PLAIN_SUM,
    EXACT_SUM, /* a peer has none, and takes a plain one */
    NORMALS,   /* the sum of the squares of `count` normal numbers */
} algorithm_kind;

typedef enum { U8, U32, U64, F32, F64, C64, QUAD } element_type;

typedef struct {
    double part[4];
} quad;

struct bench_call {
    algorithm_kind algorithm;
    element_type type;
    int64_t count, length;
    void *x, *y, *out;
    int64_t kept;
    double sum;
};

#endif
