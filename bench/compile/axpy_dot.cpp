// The program whose build is timed, for Kokkos.
#include <Kokkos_Core.hpp>
#include <cstdio>

int main(int argc, char **argv) {
    Kokkos::ScopeGuard guard(argc, argv);
    const int n = 1 << 20;
    Kokkos::View<double *> x("x", n), y("y", n);
    double result;
    Kokkos::deep_copy(x, 1);
    Kokkos::parallel_for("axpy", n, KOKKOS_LAMBDA(int i) { y(i) += 2.0 * x(i); });
    Kokkos::parallel_reduce(
        "dot", n, KOKKOS_LAMBDA(int i, double &sum) { sum += x(i) * y(i); }, result);
    std::printf("%.0f\n", result);
}
