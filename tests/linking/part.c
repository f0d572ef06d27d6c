/* Built into each kind of library, with its own ENTRY, COUNTER and WORTH. */
#include "parts.h"

static double worth(void) { return WORTH; }

WEFT_REDUCE(twin, (i), (weft_sum_f64, sum)) { *sum += worth(); }

double ENTRY(void) {
    double own = 0, common = 0;
    weft_reduce(weft_par, weft_range(10), twin, &own);
    weft_reduce(weft_par, weft_range(4), in_header, &common);
    return own + common;
}

void COUNTER(weft_policy queue, triple *cell) {
    weft_for(queue, weft_range(3000), count_every_third, cell, 1);
}
