// The atomics and algorithms, as a user of Kokkos would write them.
#include "../algorithms/call.h"
#include "services.h"

#include <Kokkos_Random.hpp>
#include <Kokkos_ScatterView.hpp>
#include <Kokkos_Sort.hpp>
#include <Kokkos_StdAlgorithms.hpp>
#include <optional>

namespace kokkos_side {

template <class T> Kokkos::View<T *> array(void *memory, int64_t count) {
    return Kokkos::View<T *>(static_cast<T *>(memory), count);
}

// Whatever a program would make once is kept from call to call.
template <class T, class Make> T &kept_for(const bench_call *c, Make make) {
    static std::optional<T> kept;
    static int64_t length = -1;
    if (length < 0) Kokkos::push_finalize_hook([] { kept.reset(); });
    if (length != c->length) kept.emplace(make());
    length = c->length;
    return *kept;
}

struct Quad : quad {
    KOKKOS_FUNCTION Quad operator+(const Quad &o) const {
        return {
            {{part[0] + o.part[0], part[1] + o.part[1], part[2] + o.part[2], part[3] + o.part[3]}}};
    }
};

template <class T> void add_atomically(Range all, const bench_call *c, T one) {
    const int *bin = static_cast<int *>(c->x);
    T *out = static_cast<T *>(c->out);
    Kokkos::parallel_for(all, KOKKOS_LAMBDA(int i) { Kokkos::atomic_add(&out[bin[i]], one); });
}

void add_atomically(Range all, const bench_call *c) {
    if (c->type == U32) add_atomically(all, c, 1U);
    else if (c->type == F64) add_atomically(all, c, 1.0);
    else if (c->type == C64) add_atomically(all, c, Kokkos::complex<double>(1, 1));
    else add_atomically(all, c, Quad{{{1, 1, 1, 1}}});
}

void raise_atomically(Range all, const bench_call *c) {
    const int *bin = static_cast<int *>(c->x);
    double *out = static_cast<double *>(c->out);
    Kokkos::parallel_for(
        all, KOKKOS_LAMBDA(int i) { Kokkos::atomic_max(&out[bin[i]], double(i)); });
}

// On a GPU a ScatterView is the array itself, and costs nothing to make.
template <class T> void scatter(Range all, const bench_call *c) {
    using Bins = Kokkos::Experimental::ScatterView<T *>;
    const int *bin = static_cast<int *>(c->x);
    auto out = array<T>(c->out, c->length);
    constexpr bool has_copies = Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
    Bins bins = has_copies ? kept_for<Bins>(c, [c] { return Bins("bins", c->length); }) : Bins(out);
    bins.reset_except(all.space(), out);
    Kokkos::parallel_for(all, KOKKOS_LAMBDA(int i) { bins.access()(bin[i]) += 1; });
    Kokkos::Experimental::contribute(all.space(), out, bins);
}

void hold_tokens(Range all, const bench_call *c) {
    const Kokkos::Experimental::UniqueToken<Space> tokens;
    const int *bin = static_cast<int *>(c->x);
    double *out = static_cast<double *>(c->out);
    auto body = KOKKOS_LAMBDA(int i) {
        const int token = tokens.acquire();
        out[bin[i]] = 1;
        tokens.release(token);
    };
    Kokkos::parallel_for(all, body);
}

struct ColumnSums {
    using value_type = double[];
    int value_count;
    const double *a;
    KOKKOS_FUNCTION void operator()(int64_t i, value_type sums) const {
        for (int j = 0; j < value_count; j++) sums[j] += a[i * value_count + j];
    }
};

template <class T> void select(Range all, bench_call *c) {
    const T *x = static_cast<T *>(c->x);
    T *out = static_cast<T *>(c->out);
    int kept = 0;
    auto body = KOKKOS_LAMBDA(int i, int &place, bool final) {
        if (x[i] >= T(0.5)) return;
        if (final) out[place] = x[i];
        place++;
    };
    Kokkos::parallel_scan(all, body, kept);
    c->kept = kept;
}

struct IsLow {
    KOKKOS_FUNCTION bool operator()(double x) const { return x < 0.5; }
};

void rearrange(const Space &space, bench_call *c) {
    namespace Std = Kokkos::Experimental;
    auto x = array<double>(c->x, c->count), out = array<double>(c->out, c->count);
    if (c->algorithm == UNIQUE) {
        c->kept = Std::unique_copy(space, x, out) - Std::begin(out);
        return;
    }
    c->kept = Std::count_if(space, x, IsLow());
    Std::partition_copy(space, Std::cbegin(x), Std::cend(x), Std::begin(out),
                        Std::begin(out) + c->kept, IsLow());
}

template <class T> void sort(const Space &space, const bench_call *c) {
    auto keys = array<T>(c->out, c->count);
    if (c->algorithm == SORT) Kokkos::sort(space, keys);
    else
        Kokkos::Experimental::sort_by_key(space, keys,
                                          array<uint32_t>(keys.data() + c->count, c->count));
}

void sort(const Space &space, const bench_call *c) {
    if (c->type == U8) sort<uint8_t>(space, c);
    else if (c->type == U32) sort<uint32_t>(space, c);
    else if (c->type == U64) sort<uint64_t>(space, c);
    else if (c->type == F32) sort<float>(space, c);
    else sort<double>(space, c);
}

void search(Range all, const bench_call *c) {
    const double *x = static_cast<double *>(c->x), *sorted = static_cast<double *>(c->y);
    double *out = static_cast<double *>(c->out);
    const int64_t length = c->length;
    auto body = KOKKOS_LAMBDA(int i) {
        int64_t low = 0;
        for (int64_t high = length; low < high;) {
            const int64_t middle = (low + high) / 2;
            if (sorted[middle] < x[i]) low = middle + 1;
            else high = middle;
        }
        out[i] = low;
    };
    Kokkos::parallel_for(all, body);
}

void sum(Range all, bench_call *c) {
    const double *x = static_cast<double *>(c->x);
    Kokkos::parallel_reduce(all, KOKKOS_LAMBDA(int i, double &part) { part += x[i]; }, c->sum);
}

void normals(Range all, bench_call *c) {
    using Pool = Kokkos::Random_XorShift64_Pool<Space>;
    const Pool pool = kept_for<Pool>(c, [] { return Pool(1); });
    auto body = KOKKOS_LAMBDA(int, double &part) {
        auto random = pool.get_state();
        const double x = random.normal();
        pool.free_state(random);
        part += x * x;
    };
    Kokkos::parallel_reduce(all, body, c->sum);
}

void run(bench_call *c) {
    const Space &space = *default_space;
    const Range all(space, 0, c->count);
    switch (c->algorithm) {
    case RESTORE:
        Kokkos::deep_copy(space, array<char>(c->out, c->count), array<char>(c->x, c->count));
        break;
    case ATOMIC_ADD: add_atomically(all, c); break;
    case ATOMIC_MAX: raise_atomically(all, c); break;
    case SCATTER: c->type == U32 ? scatter<uint32_t>(all, c) : scatter<double>(all, c); break;
    case TOKENS: hold_tokens(all, c); break;
    case COLUMN_SUMS:
        Kokkos::parallel_reduce(Range(space, 0, c->count / c->length),
                                ColumnSums{int(c->length), static_cast<double *>(c->x)},
                                array<double>(c->out, c->length));
        break;
    case SELECT: c->type == F32 ? select<float>(all, c) : select<double>(all, c); break;
    case PARTITION:
    case UNIQUE: rearrange(space, c); break;
    case SORT:
    case SORT_BY_KEY: sort(space, c); break;
    case SEARCH: search(all, c); break;
    case PLAIN_SUM:
    case EXACT_SUM: sum(all, c); return;
    case NORMALS: normals(all, c); return;
    }
    space.fence();
}

extern "C" const bench_side algorithms_peer = {start,  stop,     allocate, release,
                                               upload, download, run};

} // namespace kokkos_side
