/* The work that `bench-heavy` asks each side to run. */
#ifndef WEFT_BENCH_HEAVY_CALL_H
#define WEFT_BENCH_HEAVY_CALL_H

#include "../side.h"
#include "physics/cross_sections.h"
#include "physics/diffraction.h"
#include "physics/gravity.h"
#include "physics/lennard_jones.h"
#include "physics/thin_film.h"

typedef enum { LOOKUP, THIN_FILM, DIFFRACTION, GRAVITY, LENNARD_JONES } heavy_workload;

struct bench_call {
    heavy_workload workload;
    bool is_sum; /* LOOKUP or THIN_FILM: `sum` gets each item's first number; `out`, nothing */
    int rows, columns; /* only THIN_FILM and DIFFRACTION have more than one row */
    union {            /* these point into the side's own memory, as does `out` */
        reactor core;
        coating stack;
        phased_array array;
        cluster stars;
        liquid atoms;
    };
    void *out;
    double sum;
};

#endif
