/* Made-up but plausible inputs for the heavy kernels, the same on every side. */
#ifndef WEFT_BENCH_HEAVY_INPUTS_H
#define WEFT_BENCH_HEAVY_INPUTS_H

#include "call.h"

enum { MOST_ARRAYS = 128 };

/* The arrays that a call points to. */
typedef struct {
    const bench_side *side; /* NULL for the host's own memory */
    void *arrays[MOST_ARRAYS];
    int count;
} input_store;

/* Fills in the physical system of a call whose workload and extents are set. */
void make_inputs(bench_call *call, input_store *store);
void release_inputs(const input_store *store);

#endif
