/* The work on views and teams that `bench-views` asks each side to run. */
#ifndef WEFT_BENCH_VIEWS_CALL_H
#define WEFT_BENCH_VIEWS_CALL_H

#include "../side.h"

#include <stdint.h>

typedef enum {
    TRANSPOSE, /* copy x, which is column-major, to out, which is row-major */
    INTERIOR,  /* copy all but the outer layer of a row-major box to a dense one */
    FACE,      /* copy the plane whose last index is 1 to a dense one */
    STENCIL,   /* 7 points, over the inside of a box */
    MATVEC,    /* out = x y, with a team of the default size for each row of x */
} view_operation;

struct bench_call {
    view_operation operation;
    int size; /* of an element: 8, or in a TRANSPOSE of rank 2 also 4 or 1 */
    int rank; /* 2, 3, 5 or 8 */
    int64_t extent[8];
    void *x, *y, *out;
};

#endif
