/* The cases as a user of Weft would write them. */
#include "call.h"
#include "weft_services.h"

#include <math.h>
#include <stdlib.h>
#include <weft.h>

WEFT_FOR(empty, (i)) {}
WEFT_FOR(tiny, (i), (const int32_t *, x), (int32_t *, out)) { out[i] = x[i] + 1; }

WEFT_FOR(waves, (i), (const double *, x), (const double *, y), (double *, out)) {
    out[i] = exp(-x[i]) * sin(y[i]);
}

WEFT_REDUCE(dot, (i), (weft_sum_f64, sum), (const double *, x), (const double *, y)) {
    *sum += x[i] * y[i];
}

typedef struct {
    double power[3];
} powers;

static void clear_powers(powers *p) { *p = (powers){{0, 0, 0}}; }

static void add_powers(powers *left, const powers *right) {
    for (int k = 0; k < 3; k++) left->power[k] += right->power[k];
}

WEFT_REDUCER(power_sums, powers, clear_powers, add_powers);

WEFT_REDUCE(moments, (i), (power_sums, sums), (const double *, x)) {
    add_powers(sums, &(powers){{x[i], x[i] * x[i], x[i] * x[i] * x[i]}});
}

typedef struct {
    double count[BIN_COUNT];
} histogram;

static void clear_bins(histogram *h) { *h = (histogram){{0}}; }

static void add_bins(histogram *left, const histogram *right) {
    for (int k = 0; k < BIN_COUNT; k++) left->count[k] += right->count[k];
}

WEFT_REDUCER(bin_sums, histogram, clear_bins, add_bins);

WEFT_REDUCE(bins, (i), (bin_sums, h), (const double *, x)) {
    h->count[(int)((x[i] - 0.5) * BIN_COUNT)] += 1;
}

WEFT_SCAN(compact, (i), (weft_sum_i32, kept, final), (const double *, x), (double *, out)) {
    const double value = x[i];
    if (value < 1) {
        if (final) out[*kept] = value;
        ++*kept;
    }
}

WEFT_FOR(stencil, (i, j, k), (int64_t, ny), (int64_t, nz), (const double *, x), (double *, out)) {
    const double(*u)[ny][nz] = (const double(*)[ny][nz])x;
    double(*v)[ny][nz] = (double(*)[ny][nz])out;
    v[i][j][k] = 0.4 * u[i][j][k] + 0.1 * (u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                                           u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1]);
}

WEFT_REDUCE(box_sum, (i, j, k), (weft_sum_f64, sum), (int64_t, ny), (int64_t, nz),
            (const double *, x)) {
    *sum += x[(i * ny + j) * nz + k];
}

WEFT_FOR(box_scale, (i, j, k), (int64_t, ny), (int64_t, nz), (const double *, x), (double *, out)) {
    out[(i * ny + j) * nz + k] = 3 * x[(i * ny + j) * nz + k];
}

#define SUFFIX f64
#include "weft_typed.h"
#define SUFFIX f32
#include "weft_typed.h"
#define SUFFIX i64
#include "weft_typed.h"
#define SUFFIX i32
#include "weft_typed.h"
#define SUFFIX u8
#include "weft_typed.h"

static void run_box(bench_call *c) {
    const int64_t nx = c->extent[0], ny = c->extent[1], nz = c->extent[2];
    if (c->operation == BOX_SUM)
        weft_reduce(weft_par, weft_range(nx, ny, nz), box_sum, c->result, ny, nz, c->x);
    else if (c->operation == BOX_SCALE)
        weft_for(weft_par, weft_range(nx, ny, nz), box_scale, ny, nz, c->x, c->out);
    else
        weft_for(weft_par, weft_box({1, nx - 1}, {1, ny - 1}, {1, nz - 1}), stencil, ny, nz, c->x,
                 c->out);
    if (c->operation != BOX_SUM) weft_fence(weft_par);
}

void run_with_weft(bench_call *c) {
    static void (*const run_typed[])(bench_call *) = {run_f64, run_f32, run_i64, run_i32, run_u8};
    const weft_range1 range = weft_range(c->n);
    powers sums;
    histogram counts;
    int32_t kept;
    switch (c->operation) {
    case EMPTY: weft_for(weft_par, range, empty); break;
    case TINY:
        for (int k = 0; k < TINY_LAUNCHES; k++) weft_for(weft_par, range, tiny, c->x, c->out);
        break;
    case FILL: weft_fill(weft_par, (double *)c->out, c->n, 3); break;
    case COPY: weft_copy(weft_par, c->out, c->x, (size_t)c->n * sizeof(double)); break;
    case WAVES: weft_for(weft_par, range, waves, c->x, c->y, c->out); break;
    case ALLOCATE:
        weft_free(weft_alloc_uninitialized(weft_par, WEFT_DEVICE, "block", (size_t)c->n));
        return;
    case DOT: weft_reduce(weft_par, range, dot, c->result, c->x, c->y); return;
    case MOMENTS:
        weft_reduce(weft_par, range, moments, &sums, c->x);
        for (int k = 0; k < 3; k++) c->result[k] = sums.power[k];
        return;
    case BINS:
        weft_reduce(weft_par, range, bins, &counts, c->x);
        c->result[0] = counts.count[0];
        return;
    case COMPACT:
        weft_scan(weft_par, range, compact, &kept, c->x, c->out);
        c->result[0] = kept;
        return;
    case STENCIL:
    case BOX_SUM:
    case BOX_SCALE: run_box(c); return;
    default: run_typed[c->type](c); return;
    }
    weft_fence(weft_par);
}
