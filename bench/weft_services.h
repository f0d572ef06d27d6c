/* Weft's side of any benchmark: its description and memory, around the program's own kernels. */
#ifndef WEFT_BENCH_WEFT_SERVICES_H
#define WEFT_BENCH_WEFT_SERVICES_H

#include "side.h"

extern const bench_side weft_side;

/* Each benchmark program defines this. */
void run_with_weft(bench_call *call);

#endif
