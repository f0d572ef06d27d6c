/* Tests that run a function for many items on the host and on weft_par, and compare its results. */
#ifndef WEFT_TESTS_DIFFERENTIAL_H
#define WEFT_TESTS_DIFFERENTIAL_H

#include "support.h"

#include <math.h>

enum { N = 200, MOST_RESULTS = 80 };

typedef double results[MOST_RESULTS];

/* `tolerance` is relative to the larger of 1 and the host's value. */
#define MATCHES_HOST(name, tolerance)                                                         \
    static void compute_##name(int64_t i, double x, double *out);                             \
    WEFT_FOR(name, (i), (double, step), (results *, out)) {                                   \
        compute_##name(i, step *(double)(i + 1), out[i]);                                     \
    }                                                                                         \
    TEST(name) {                                                                              \
        results *wanted = host_array(N, sizeof *wanted), *got = device_array(N, sizeof *got); \
        weft_for(weft_seq, weft_range(N), name, 0.00487, wanted);                             \
        weft_for(weft_par, weft_range(N), name, 0.00487, got);                                \
        compare(downloaded(got, N, sizeof *got), wanted, tolerance);                          \
    }                                                                                         \
    static void compute_##name(int64_t i WEFT_UNUSED, double x WEFT_UNUSED, double *out)

static inline void compare(results *got, results *wanted, double tolerance) {
    for (int i = 0; i < N; i++)
        for (int k = 0; k < MOST_RESULTS; k++)
            if (!(fabs(got[i][k] - wanted[i][k]) <= tolerance * fmax(1, fabs(wanted[i][k]))))
                fail_msg("item %d, result %d: %.17g, but the host has %.17g", i, k, got[i][k],
                         wanted[i][k]);
}

#endif
