#include "../weft_services.h"
#include "call.h"

#include <complex.h>
#include <weft.h>

static void add_quads(void *value, const void *argument) {
    for (int k = 0; k < 4; k++) ((quad *)value)->part[k] += ((const quad *)argument)->part[k];
}

WEFT_FOR(add_u32, (i), (const int *, bin), (uint32_t *, out)) { weft_atomic_add(&out[bin[i]], 1); }
WEFT_FOR(add_f64, (i), (const int *, bin), (double *, out)) { weft_atomic_add(&out[bin[i]], 1); }
WEFT_FOR(add_c64, (i), (const int *, bin), (double complex *, out)) {
    weft_atomic_add(&out[bin[i]], 1 + I);
}
WEFT_FOR(add_quad, (i), (const int *, bin), (quad *, out)) {
    weft_atomic_update(&out[bin[i]], add_quads, (&(quad){{1, 1, 1, 1}}));
}
WEFT_FOR(max_f64, (i), (const int *, bin), (double *, out)) {
    weft_atomic_max(&out[bin[i]], (double)i);
}

WEFT_SCATTER(scatter_u32, (i), (weft_bins_u32, bins), (const int *, bin)) {
    weft_scatter_add(bins, bin[i], 1);
}
WEFT_SCATTER(scatter_f64, (i), (weft_bins_f64, bins), (const int *, bin), (double, weight)) {
    weft_scatter_add(bins, bin[i], weight);
}

WEFT_FOR(with_token, (i), (weft_tokens, tokens), (const int *, bin), (double *, out)) {
    const int token = weft_token_acquire(tokens);
    out[bin[i]] = 1;
    weft_token_release(tokens, token);
}

WEFT_REDUCE_ARRAY(column_sums, (i), (weft_sum_f64, sums), (int64_t, m), (const double *, a)) {
    for (int64_t j = 0; j < m; j++) sums[j] += a[i * m + j];
}

WEFT_SELECTOR(low_f64, (i), (double, x)) { return x < 0.5; }
WEFT_SELECTOR(low_f32, (i), (float, x)) { return x < 0.5F; }

WEFT_FOR(search, (i), (const double *, x), (const double *, sorted), (int64_t, length),
         (double *, out)) {
    out[i] = (double)weft_lower_bound(sorted, length, x[i]);
}

WEFT_REDUCE(plain_sum, (i), (weft_sum_f64, sum), (const double *, x)) { *sum += x[i]; }
WEFT_REDUCE(exact_sum, (i), (weft_exact_sum_f64, sum), (const double *, x)) {
    weft_exact_add(sum, x[i]);
}

WEFT_REDUCE(normals, (i), (weft_sum_f64, sum)) {
    weft_random random = weft_random_stream(1, (uint64_t)i);
    const double x = weft_random_normal(&random);
    *sum += x * x;
}

static void add_atomically(const bench_call *c) {
    const weft_range1 all = weft_range(c->count);
    if (c->type == U32) weft_for(weft_par, all, add_u32, c->x, c->out);
    else if (c->type == F64) weft_for(weft_par, all, add_f64, c->x, c->out);
    else if (c->type == C64) weft_for(weft_par, all, add_c64, c->x, c->out);
    else weft_for(weft_par, all, add_quad, c->x, c->out);
}

#define SORT_AS(type)                                                     \
    (c->algorithm == SORT ? weft_sort(weft_par, (type *)c->out, c->count) \
                          : weft_sort_by_key(weft_par, (type *)c->out,    \
                                             (uint32_t *)((type *)c->out + c->count), c->count))

static void sort(const bench_call *c) {
    if (c->type == U8) SORT_AS(uint8_t);
    else if (c->type == U32) SORT_AS(uint32_t);
    else if (c->type == U64) SORT_AS(uint64_t);
    else if (c->type == F32) SORT_AS(float);
    else SORT_AS(double);
}

static void hold_tokens(const bench_call *c) {
    static weft_tokens tokens;
    if (!tokens.count) tokens = weft_tokens_new(weft_par, 1);
    weft_for(weft_par, weft_range(c->count), with_token, tokens, c->x, c->out);
}

void run_with_weft(bench_call *c) {
    const weft_range1 all = weft_range(c->count);
    const int64_t n = c->count;
    weft_exact exact;
    switch (c->algorithm) {
    case RESTORE: weft_copy(weft_par, c->out, c->x, (size_t)n); break;
    case ATOMIC_ADD: add_atomically(c); break;
    case ATOMIC_MAX: weft_for(weft_par, all, max_f64, c->x, c->out); break;
    case SCATTER:
        if (c->type == U32) weft_scatter(weft_par, all, scatter_u32, c->out, c->length, c->x);
        else weft_scatter(weft_par, all, scatter_f64, c->out, c->length, c->x, 1);
        break;
    case TOKENS: hold_tokens(c); break;
    case COLUMN_SUMS:
        weft_reduce_array(weft_par, weft_range(n / c->length), column_sums, c->out, c->length,
                          c->length, c->x);
        break;
    case SELECT:
        if (c->type == F32) weft_select(weft_par, low_f32, c->out, n, c->x, n, &c->kept);
        else weft_select(weft_par, low_f64, c->out, n, c->x, n, &c->kept);
        break;
    case PARTITION: weft_partition(weft_par, low_f64, c->out, c->x, n, &c->kept); break;
    case UNIQUE: weft_unique(weft_par, (double *)c->out, n, (double *)c->x, n, &c->kept); break;
    case SORT:
    case SORT_BY_KEY: sort(c); break;
    case SEARCH: weft_for(weft_par, all, search, c->x, c->y, c->length, c->out); break;
    case PLAIN_SUM: weft_reduce(weft_par, all, plain_sum, &c->sum, c->x); return;
    case EXACT_SUM:
        weft_reduce(weft_par, all, exact_sum, &exact, c->x);
        c->sum = weft_exact_value(&exact);
        return;
    case NORMALS: weft_reduce(weft_par, all, normals, &c->sum); return;
    }
    weft_fence(weft_par);
}
