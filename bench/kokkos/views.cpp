// The cases on views and teams, as a user of Kokkos would write them.
#include "../views/call.h"
#include "services.h"

#include <utility>

namespace kokkos_side {

template <class T, size_t... d>
void transpose(const Space &space, const bench_call *c, std::index_sequence<d...>) {
    using Element = std::remove_pointer_t<
        std::remove_pointer_t<std::conditional_t<sizeof...(d) == 2, T, double **>>>;
    Kokkos::deep_copy(
        space,
        Kokkos::View<T, Kokkos::LayoutRight>(static_cast<Element *>(c->out), c->extent[d]...),
        Kokkos::View<T, Kokkos::LayoutLeft>(static_cast<Element *>(c->x), c->extent[d]...));
}

void transpose(const Space &space, const bench_call *c) {
    if (c->size == 1) transpose<uint8_t **>(space, c, std::make_index_sequence<2>());
    else if (c->size == 4) transpose<float **>(space, c, std::make_index_sequence<2>());
    else if (c->rank == 2) transpose<double **>(space, c, std::make_index_sequence<2>());
    else if (c->rank == 3) transpose<double ***>(space, c, std::make_index_sequence<3>());
    else if (c->rank == 5) transpose<double *****>(space, c, std::make_index_sequence<5>());
    else transpose<double ********>(space, c, std::make_index_sequence<8>());
}

void copy_part(const Space &space, const bench_call *c) {
    using Box = Kokkos::View<double ***, Kokkos::LayoutRight>;
    const int64_t *e = c->extent;
    double *out = static_cast<double *>(c->out);
    const Box u(static_cast<double *>(c->x), e[0], e[1], e[2]);
    const auto inside = [e](int d) { return std::pair<int64_t, int64_t>(1, e[d] - 1); };
    if (c->operation == FACE)
        Kokkos::deep_copy(space, Kokkos::View<double **, Kokkos::LayoutRight>(out, e[0], e[1]),
                          Kokkos::subview(u, Kokkos::ALL, Kokkos::ALL, 1));
    else
        Kokkos::deep_copy(space, Box(out, e[0] - 2, e[1] - 2, e[2] - 2),
                          Kokkos::subview(u, inside(0), inside(1), inside(2)));
}

void matvec(const Space &space, const bench_call *c) {
    using Teams = Kokkos::TeamPolicy<Space>;
    const int n = c->extent[1];
    const Kokkos::View<double **, Kokkos::LayoutRight> a(static_cast<double *>(c->x), c->extent[0],
                                                         n);
    const double *x = static_cast<double *>(c->y);
    double *y = static_cast<double *>(c->out);
    auto body = KOKKOS_LAMBDA(const Teams::member_type &team) {
        const int row = team.league_rank();
        double sum = 0;
        Kokkos::parallel_reduce(
            Kokkos::TeamThreadRange(team, n),
            [&](int j, double &part) { part += a(row, j) * x[j]; }, sum);
        Kokkos::single(Kokkos::PerTeam(team), [&] { y[row] = sum; });
    };
    Kokkos::parallel_for(Teams(space, c->extent[0], Kokkos::AUTO), body);
}

void run(bench_call *c) {
    const Space &space = *default_space;
    if (c->operation == TRANSPOSE) transpose(space, c);
    else if (c->operation == MATVEC) matvec(space, c);
    else if (c->operation == STENCIL)
        stencil(space, grid_of(c->x, c->extent), grid_of(c->out, c->extent));
    else copy_part(space, c);
    space.fence();
}

extern "C" const bench_side views_peer = {start, stop, allocate, release, upload, download, run};

} // namespace kokkos_side
