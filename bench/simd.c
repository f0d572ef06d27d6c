/*
 * bench-simd [FILTER...]
 *
 * Times kernels full of branches and exp() with the SIMD types, beside the same as scalar kernels.
 * Both are compiled with this file's -march.
 */
#include "harness.h"
#include "random.h"
#include "weft_services.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft.h>
#include <weft/simd.h>

struct bench_call {
    bool is_sum;
    int64_t n;
    double *temperature, *out;
    double sum;
};

/* A reaction's rate, which has three regimes and a ceiling. */
static inline double rate(double t) {
    if (t < 0.2) return 0;
    double r;
    if (t < 0.6) r = 3 * exp(-1 / t);
    else if (t < 0.8) r = t * t * exp(-0.5 / t) + exp(-4 * t);
    else r = exp(1 - t);
    return r > 1.1 ? 1.1 : r;
}

static inline weft_simd_f64 rates(weft_simd_f64 t) {
    const weft_mask64 is_cool = t < 0.6, is_hot = t >= 0.8, is_warm = ~is_cool & ~is_hot;
    const weft_simd_f64 exponent =
        weft_simd_select(is_hot, 1 - t,
                         weft_simd_select(is_cool, weft_simd_splat(weft_simd_f64, -1), -0.5) /
                             weft_simd_max(t, 0.2));
    weft_simd_f64 r =
        weft_simd_exp(exponent) *
        weft_simd_select(is_warm, t * t,
                         weft_simd_select(is_cool, weft_simd_splat(weft_simd_f64, 3), 1));
    if (weft_simd_any(is_warm)) r += weft_simd_select(is_warm, weft_simd_exp(-4 * t), 0);
    return weft_simd_select(t < 0.2, 0, weft_simd_min(r, 1.1));
}

WEFT_FOR(react, (i), (const double *, t), (double *, out)) { out[i] = rate(t[i]); }
WEFT_REDUCE(total, (i), (weft_sum_f64, sum), (const double *, t)) { *sum += rate(t[i]); }

WEFT_SIMD_FOR(react_in_lanes, (i), (f64, active), (const double *, t), (double *, out)) {
    weft_simd_store(out + i, rates(weft_simd_load(t + i, active)), active);
}

WEFT_SIMD_REDUCE(total_in_lanes, (i), (f64, active), (weft_sum_f64, sum), (const double *, t)) {
    *sum += rates(weft_simd_load(t + i, active));
}

void run_with_weft(bench_call *c) {
    if (c->is_sum) weft_reduce(weft_par, weft_range(c->n), total_in_lanes, &c->sum, c->temperature);
    else weft_for(weft_par, weft_range(c->n), react_in_lanes, c->temperature, c->out);
    weft_fence(weft_par);
}

static void run_scalar(bench_call *c) {
    if (c->is_sum) weft_reduce(weft_par, weft_range(c->n), total, &c->sum, c->temperature);
    else weft_for(weft_par, weft_range(c->n), react, c->temperature, c->out);
    weft_fence(weft_par);
}

static bool is_right(const bench_call *c, const double *temperature) {
    double *out = host_array((size_t)c->n * sizeof *out), sum = 0, error = 0;
    weft_copy(weft_par, out, c->out, (size_t)c->n * sizeof *out);
    for (int64_t i = 0; i < c->n; i++) {
        sum += rate(temperature[i]);
        error += fabs(out[i] - rate(temperature[i]));
    }
    free(out);
    return (c->is_sum ? fabs(c->sum - sum) : error) <= 1e-10 * sum;
}

static bool run_case(const harness *h, bench_call blank, bool is_smooth, const char *name,
                     double target) {
    const size_t bytes = (size_t)blank.n * sizeof(double);
    double *temperature = host_array(bytes);
    for (int64_t i = 0; i < blank.n; i++)
        temperature[i] =
            is_smooth ? (double)i / (double)blank.n : fraction_of(random_bits((uint64_t)i));
    blank.temperature = placed(&weft_side, temperature, bytes);
    bench_call calls[MOST_SIDES] = {blank, blank};
    contender contenders[MOST_SIDES];
    for (int s = 0; s < MOST_SIDES; s++) {
        calls[s].out = placed(&weft_side, NULL, bytes);
        contenders[s] = (contender){.side = h->sides[s], .call = &calls[s]};
    }
    time_contenders(h, contenders);
    for (int s = 0; s < MOST_SIDES; s++) {
        contenders[s].is_right = is_right(&calls[s], temperature);
        weft_free(calls[s].out);
    }
    report(h, name, target, contenders);
    weft_free(blank.temperature);
    free(temperature);
    return contenders[WEFT_SIDE].is_right && contenders[PEER_SIDE].is_right;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        bench_call call;
        bool is_smooth;
    } cases[] = {{"rates, random 1000003", {.n = 1000003}, false},
                 {"rates, smooth 1000003", {.n = 1000003}, true},
                 {"rates, random 1001", {.n = 1001}, false},
                 {"sum of rates, random 1000003", {.is_sum = true, .n = 1000003}, false}};
    harness alone = start_harness(argc, argv, ""), h = alone;
    h.sides[PEER_SIDE] = &(bench_side){.run = run_scalar};
    h.side_count = MOST_SIDES;
    printf("%32s %11d lanes, beside scalar kernels\n", "", weft_simd_lanes(weft_simd_f64));
    const double target = h.is_gpu ? 1 : weft_simd_lanes(weft_simd_f64) == 8 ? 3 : 0;
    bool right = true;
    for (size_t k = 0; k < sizeof cases / sizeof *cases; k++)
        if (is_wanted(&h, cases[k].name, target))
            right &= run_case(&h, cases[k].call, cases[k].is_smooth, cases[k].name, target);
    stop_harness(&alone);
    return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
