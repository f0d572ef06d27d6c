/* Results keep their bits, whatever the threads, the schedule or the timing. */
#include "support.h"

#include <math.h>
#include <omp.h>

WEFT_REDUCE(sum, (i), (weft_sum_f64, total), (const double *, x)) { *total += 0.1 * x[i]; }

WEFT_REDUCE(box_sum, (i, j), (weft_sum_f64, total), (const double *, x), (int64_t, width)) {
    *total += 0.1 * x[i * width + j];
}

WEFT_SCAN(prefixes, (i), (weft_sum_f64, total, final), (const double *, x), (double *, out)) {
    *total += 0.1 * x[i];
    if (final) out[i] = *total;
}

WEFT_REDUCE(digest, (i), (weft_sum_u64, hash), (const double *, x)) {
    const union {
        double real;
        uint64_t bits;
    } value = {x[i]};
    *hash += (value.bits ^ value.bits >> 32) * (2 * (uint64_t)i + 1);
}

typedef struct {
    double sum, box_sum, scan_total;
    uint64_t prefixes;
} results;

static results compute(weft_policy policy, int64_t n, const double *x, double *out) {
    results r = {0, 0, 0, 0};
    const int64_t width = n < 100 ? 1 : 37;
    weft_reduce(policy, weft_range(n), sum, &r.sum, x);
    weft_reduce(policy, weft_range(n / width, width), box_sum, &r.box_sum, x, width);
    weft_scan(policy, weft_range(n), prefixes, &r.scan_total, x, out);
    weft_reduce(policy, weft_range(n), digest, &r.prefixes, out);
    return r;
}

static void check_repeats(int64_t n, int runs) {
    double *mixed = host_array(n, sizeof *mixed), *out = device_array(n, sizeof *out),
           magnitude = 0;
    long double exact = 0;
    for (int64_t i = 0; i < n; i++) {
        mixed[i] = ldexp((double)random_in(-1000000, 1000000), (int)random_in(-30, 30));
        exact += 0.1L * mixed[i];
        magnitude += fabs(mixed[i]);
    }
    const double *x = uploaded(mixed, n, sizeof *x);
    const results first = compute(weft_par, n, x, out);
    assert_true(fabsl(first.sum - exact) <= 1e-14 * magnitude &&
                fabsl(first.scan_total - exact) <= 1e-14 * magnitude);
    for (int run = 0; run < runs; run++) {
        omp_set_num_threads(1 + run % 16);
        const results again = compute(
            weft_with_schedule(weft_par, run / 16 % 2 ? WEFT_DYNAMIC : WEFT_STATIC), n, x, out);
        assert_memory_equal(&again, &first, sizeof first);
    }
    weft_description device;
    weft_describe(weft_par, &device);
    if (device.backend == WEFT_OPENMP) {
        const results serial = compute(weft_serial, n, x, out);
        assert_memory_equal(&serial, &first, sizeof first);
    }
    free_arrays();
}

TEST(a_million_mixed_doubles_repeat) { check_repeats(1000000, (int)affordable(affordable(100))); }

TEST(other_sizes_repeat) {
    for (int trial = 0; trial < 20; trial++)
        check_repeats(random_size(100000), (int)affordable(20));
}

int main(void) {
    const struct CMUnitTest tests[] = {CASE(a_million_mixed_doubles_repeat),
                                       CASE(other_sizes_repeat)};
    require_backend();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
