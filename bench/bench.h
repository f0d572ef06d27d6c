#ifndef WEFT_BENCH_H
#define WEFT_BENCH_H

#include "call.h"

typedef struct {
    bench_operation operation;
    bench_type type;
    int64_t extent[3]; /* trailing zeros count as 1 */
    double target;     /* the peer's time over Weft's; 0 for a case that was never a target */
} bench_case;

/* Each ends with an extent of 0. */
extern const bench_case cpu_cases[], gpu_cases[];

size_t size_of(bench_type type);

/* The same inputs every time, positive, and small enough that integer sums of 2^27 are exact. */
void generate(bench_type type, void *values, int64_t n, uint64_t seed);

/* Checks a finished call whose pointers are all to host copies. */
bool is_right(const bench_call *call);

#endif
