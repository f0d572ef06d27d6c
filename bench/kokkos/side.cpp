// The cases as a user of Kokkos would write them: default policies and layouts, and int indices.
#include "../call.h"
#include "services.h"

namespace kokkos_side {

struct Powers {
    double first = 0, second = 0, third = 0;
    KOKKOS_FUNCTION Powers &operator+=(const Powers &other) {
        first += other.first;
        second += other.second;
        third += other.third;
        return *this;
    }
};

struct Histogram {
    double count[BIN_COUNT] = {};
    KOKKOS_FUNCTION Histogram &operator+=(const Histogram &other) {
        for (int k = 0; k < BIN_COUNT; k++) count[k] += other.count[k];
        return *this;
    }
};

} // namespace kokkos_side

template <> struct Kokkos::reduction_identity<kokkos_side::Histogram> {
    KOKKOS_FUNCTION static kokkos_side::Histogram sum() { return {}; }
};

template <> struct Kokkos::reduction_identity<kokkos_side::Powers> {
    KOKKOS_FUNCTION static kokkos_side::Powers sum() { return {}; }
};

namespace kokkos_side {

template <class T> void run_typed(const Space &space, bench_call *c) {
    const Range range(space, 0, c->n);
    const T *x = static_cast<T *>(c->x), *y = static_cast<T *>(c->y);
    T *out = static_cast<T *>(c->out);
    if (c->operation == SUM) {
        T total;
        Kokkos::parallel_reduce(range, KOKKOS_LAMBDA(int i, T &sum) { sum += x[i]; }, total);
        c->result[0] = total;
        return;
    }
    if (c->operation == MINLOC) {
        using Reducer = Kokkos::MinLoc<T, int>;
        typename Reducer::value_type result;
        auto body = KOKKOS_LAMBDA(int i, typename Reducer::value_type &least) {
            if (x[i] < least.val) {
                least.val = x[i];
                least.loc = i;
            }
        };
        Kokkos::parallel_reduce(range, body, Reducer(result));
        c->result[0] = result.val;
        c->result[1] = result.loc;
        return;
    }
    auto exclusive = KOKKOS_LAMBDA(int i, T &sum, bool final) {
        const T value = x[i];
        if (final) out[i] = sum;
        sum += value;
    };
    auto inclusive = KOKKOS_LAMBDA(int i, T &sum, bool final) {
        sum += x[i];
        if (final) out[i] = sum;
    };
    if (c->operation == EXCLUSIVE) Kokkos::parallel_scan(range, exclusive);
    else if (c->operation == INCLUSIVE) Kokkos::parallel_scan(range, inclusive);
    else Kokkos::parallel_for(range, KOKKOS_LAMBDA(int i) { out[i] = x[i] + 3 * y[i]; });
    space.fence();
}

void run_box(const Space &space, bench_call *c) {
    const Grid u = grid_of(c->x, c->extent), v = grid_of(c->out, c->extent);
    const int64_t n0 = u.extent(0), n1 = u.extent(1), n2 = u.extent(2);
    if (c->operation == BOX_SUM) {
        auto body = KOKKOS_LAMBDA(int i, int j, int k, double &sum) { sum += u(i, j, k); };
        Kokkos::parallel_reduce(Box(space, {0, 0, 0}, {n0, n1, n2}), body, c->result[0]);
        return;
    }
    auto scale = KOKKOS_LAMBDA(int i, int j, int k) { v(i, j, k) = 3 * u(i, j, k); };
    if (c->operation == BOX_SCALE) Kokkos::parallel_for(Box(space, {0, 0, 0}, {n0, n1, n2}), scale);
    else stencil(space, u, v);
    space.fence();
}

void run_moments(const Range &range, const double *x, double *result) {
    Powers sums;
    auto body = KOKKOS_LAMBDA(int i, Powers &partial) {
        partial += Powers{x[i], x[i] * x[i], x[i] * x[i] * x[i]};
    };
    Kokkos::parallel_reduce(range, body, Kokkos::Sum<Powers>(sums));
    result[0] = sums.first;
    result[1] = sums.second;
    result[2] = sums.third;
}

double run_bins(const Range &range, const double *x) {
    Histogram counts;
    auto body = KOKKOS_LAMBDA(int i, Histogram &h) {
        h.count[int((x[i] - 0.5) * int(BIN_COUNT))] += 1;
    };
    Kokkos::parallel_reduce(range, body, Kokkos::Sum<Histogram>(counts));
    return counts.count[0];
}

int run_compact(const Range &range, const double *x, double *out) {
    int total;
    auto body = KOKKOS_LAMBDA(int i, int &kept, bool final) {
        const double value = x[i];
        if (value < 1) {
            if (final) out[kept] = value;
            ++kept;
        }
    };
    Kokkos::parallel_scan(range, body, total);
    return total;
}

void run_tiny(const Range &range, const int32_t *x, int32_t *out) {
    for (int k = 0; k < TINY_LAUNCHES; k++)
        Kokkos::parallel_for(range, KOKKOS_LAMBDA(int i) { out[i] = x[i] + 1; });
}

void run(bench_call *c) {
    static void (*const typed[])(const Space &, bench_call *) = {
        run_typed<double>, run_typed<float>, run_typed<int64_t>, run_typed<int32_t>,
        run_typed<uint8_t>};
    const Space &space = *default_space;
    const double *x = static_cast<double *>(c->x), *y = static_cast<double *>(c->y);
    double *out = static_cast<double *>(c->out);
    switch (c->operation) {
    case EMPTY: Kokkos::parallel_for(Range(space, 0, c->n), KOKKOS_LAMBDA(int){}); break;
    case TINY:
        run_tiny(Range(space, 0, c->n), static_cast<int32_t *>(c->x),
                 static_cast<int32_t *>(c->out));
        break;
    case FILL: Kokkos::deep_copy(space, Kokkos::View<double *>(out, c->n), 3.0); break;
    case COPY:
        Kokkos::deep_copy(space, Kokkos::View<double *>(out, c->n),
                          Kokkos::View<const double *>(x, c->n));
        break;
    case WAVES:
        Kokkos::parallel_for(
            Range(space, 0, c->n),
            KOKKOS_LAMBDA(int i) { out[i] = Kokkos::exp(-x[i]) * Kokkos::sin(y[i]); });
        break;
    case ALLOCATE: Bytes(Kokkos::view_alloc(Kokkos::WithoutInitializing, "block"), c->n); return;
    case DOT:
        Kokkos::parallel_reduce(
            Range(space, 0, c->n), KOKKOS_LAMBDA(int i, double &sum) { sum += x[i] * y[i]; },
            c->result[0]);
        return;
    case MOMENTS: run_moments(Range(space, 0, c->n), x, c->result); return;
    case BINS: c->result[0] = run_bins(Range(space, 0, c->n), x); return;
    case COMPACT: c->result[0] = run_compact(Range(space, 0, c->n), x, out); return;
    case STENCIL:
    case BOX_SUM:
    case BOX_SCALE: run_box(space, c); return;
    default: typed[c->type](space, c); return;
    }
    space.fence();
}

extern "C" const bench_side bench_peer = {start, stop, allocate, release, upload, download, run};

} // namespace kokkos_side
