/* The inputs of a case, and the check of its output. */
#ifndef WEFT_BENCH_ALGORITHMS_PROBLEM_H
#define WEFT_BENCH_ALGORITHMS_PROBLEM_H

#include "call.h"

/* Skewed data is a uniform fraction to the 16th power. Wide data spans 600 orders of magnitude. */
typedef enum { RANDOM, SORTED, REVERSED, CONSTANT, SKEWED, WIDE } spread;

typedef struct {
    void *x, *y;
    size_t x_bytes, y_bytes, out_bytes;
} problem;

problem make_problem(const bench_call *c, spread data);
bool is_solved(const problem *p, const bench_call *c, const void *out);

#endif
