/* The program whose build is timed. */
#include <stdio.h>
#include <weft.h>

WEFT_FOR(axpy, (i), (double, a), (const double *, x), (double *, y)) { y[i] += a * x[i]; }

WEFT_REDUCE(dot, (i), (weft_sum_f64, sum), (const double *, x), (const double *, y)) {
    *sum += x[i] * y[i];
}

int main(void) {
    const int n = 1 << 20;
    double *x = weft_alloc(weft_par, "x", n * sizeof *x),
           *y = weft_alloc(weft_par, "y", n * sizeof *y), result;
    weft_fill(weft_par, x, n, 1);
    weft_for(weft_par, weft_range(n), axpy, 2.0, x, y);
    weft_reduce(weft_par, weft_range(n), dot, &result, x, y);
    printf("%.0f\n", result);
    weft_free(x);
    weft_free(y);
}
