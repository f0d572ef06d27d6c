/*
 * Checks results against the same physics, run serially on the host. That is too slow for every
 * item, so the host judges a sample, and any item on which the two sides disagree.
 */
#ifndef WEFT_BENCH_HEAVY_CHECK_H
#define WEFT_BENCH_HEAVY_CHECK_H

#include "../harness.h"
#include "call.h"

size_t output_bytes(const bench_call *call);

/* Sets `is_right` in contenders that have run. */
void check_contenders(const harness *h, contender contenders[]);

#endif
