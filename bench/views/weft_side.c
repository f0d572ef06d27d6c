#include "../weft_services.h"
#include "call.h"

#include <weft.h>

WEFT_VIEW(grid, double, 3);
WEFT_VIEW(const_grid, const double, 3);
WEFT_VIEW(sheet, double, 2);
WEFT_VIEW(any_sheet, double, 2, weft_strided);

WEFT_FOR(stencil, (i, j, k), (const_grid, u), (grid, v)) {
    weft_at(v, i, j, k) =
        0.4 * weft_at(u, i, j, k) +
        0.1 * (weft_at(u, i - 1, j, k) + weft_at(u, i + 1, j, k) + weft_at(u, i, j - 1, k) +
               weft_at(u, i, j + 1, k) + weft_at(u, i, j, k - 1) + weft_at(u, i, j, k + 1));
}

WEFT_TEAM_FOR(matvec, team, (int64_t, n), (const double *, a), (const double *, x), (double *, y)) {
    const int64_t row = weft_team_index(team);
    double sum;
    WEFT_TEAM_REDUCE_EACH(team, (weft_sum_f64, sum), j, n) sum += a[row * n + j] * x[j];
    WEFT_TEAM_SINGLE(team) y[row] = sum;
}

#define TRANSPOSE_AS(type, rank, ...)                                       \
    {                                                                       \
        WEFT_VIEW(rows, type, rank);                                        \
        WEFT_VIEW(columns, type, rank, weft_column_major);                  \
        weft_view_copy(weft_par, weft_view_wrap(rows, c->out, __VA_ARGS__), \
                       weft_view_wrap(columns, c->x, __VA_ARGS__));         \
    }

static void transpose(const bench_call *c) {
    const int64_t *e = c->extent;
    if (c->size == 1) TRANSPOSE_AS(uint8_t, 2, e[0], e[1])
    else if (c->size == 4) TRANSPOSE_AS(float, 2, e[0], e[1])
    else if (c->rank == 2) TRANSPOSE_AS(double, 2, e[0], e[1])
    else if (c->rank == 3) TRANSPOSE_AS(double, 3, e[0], e[1], e[2])
    else if (c->rank == 5) TRANSPOSE_AS(double, 5, e[0], e[1], e[2], e[3], e[4])
    else TRANSPOSE_AS(double, 8, e[0], e[1], e[2], e[3], e[4], e[5], e[6], e[7])
}

static void run_on_box(const bench_call *c) {
    const int64_t *e = c->extent;
    const grid u = weft_view_wrap(grid, c->x, e[0], e[1], e[2]);
    if (c->operation == FACE)
        weft_view_copy(weft_par, weft_view_wrap(sheet, c->out, e[0], e[1]),
                       weft_slice(any_sheet, u, weft_all, weft_all, 1));
    else if (c->operation == INTERIOR)
        weft_view_copy(weft_par, weft_view_wrap(grid, c->out, e[0] - 2, e[1] - 2, e[2] - 2),
                       weft_slice(grid, u, weft_span(1, e[0] - 1), weft_span(1, e[1] - 1),
                                  weft_span(1, e[2] - 1)));
    else
        weft_for(weft_par, weft_box({1, e[0] - 1}, {1, e[1] - 1}, {1, e[2] - 1}), stencil,
                 weft_view_as(const_grid, u), weft_view_wrap(grid, c->out, e[0], e[1], e[2]));
}

void run_with_weft(bench_call *c) {
    if (c->operation == TRANSPOSE) transpose(c);
    else if (c->operation == MATVEC)
        weft_for(weft_par, weft_league(c->extent[0]), matvec, c->extent[1], c->x, c->y, c->out);
    else run_on_box(c);
    weft_fence(weft_par);
}
