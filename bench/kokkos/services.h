// What the Kokkos sides of the benchmarks share. Each is a module of its own, and includes this
// once.
#pragma once

#include <Kokkos_Core.hpp>
#include <string>

namespace kokkos_side {

using Space = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Space>;
using Box = Kokkos::MDRangePolicy<Space, Kokkos::Rank<3>>;
using Grid = Kokkos::View<double ***>;
using Bytes = Kokkos::View<char *>;
using HostBytes = Kokkos::View<char *, Kokkos::HostSpace>;

Space *default_space;

// On a GPU the default layout is column-major, so the same memory has its extents reversed.
Grid grid_of(void *memory, const int64_t *extent) {
    const bool reversed = std::is_same_v<Grid::array_layout, Kokkos::LayoutLeft>;
    return Grid(static_cast<double *>(memory), extent[reversed ? 2 : 0], extent[1],
                extent[reversed ? 0 : 2]);
}

void stencil(const Space &space, Grid u, Grid v) {
    const int64_t n0 = u.extent(0), n1 = u.extent(1), n2 = u.extent(2);
    auto body = KOKKOS_LAMBDA(int i, int j, int k) {
        v(i, j, k) = 0.4 * u(i, j, k) + 0.1 * (u(i - 1, j, k) + u(i + 1, j, k) + u(i, j - 1, k) +
                                               u(i, j + 1, k) + u(i, j, k - 1) + u(i, j, k + 1));
    };
    Kokkos::parallel_for(Box(space, {1, 1, 1}, {n0 - 1, n1 - 1, n2 - 1}), body);
}

const char *start(bool *is_gpu) {
    Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
    default_space = new Space;
    *is_gpu = !Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;
    static const std::string text = "Kokkos " + std::to_string(KOKKOS_VERSION_MAJOR) + "." +
                                    std::to_string(KOKKOS_VERSION_MINOR) + "." +
                                    std::to_string(KOKKOS_VERSION_PATCH) + ", " + Space::name();
    return text.c_str();
}

void stop() {
    delete default_space;
    Kokkos::finalize();
}

void *allocate(size_t bytes) {
    char *memory = static_cast<char *>(Kokkos::kokkos_malloc(bytes));
    Kokkos::parallel_for(Range(0, bytes), KOKKOS_LAMBDA(int64_t i) { memory[i] = 0; });
    return memory;
}

void release(void *memory) { Kokkos::kokkos_free(memory); }

void upload(void *to, const void *from, size_t bytes) {
    Kokkos::deep_copy(Bytes(static_cast<char *>(to), bytes),
                      HostBytes(static_cast<char *>(const_cast<void *>(from)), bytes));
}

void download(void *to, const void *from, size_t bytes) {
    Kokkos::deep_copy(HostBytes(static_cast<char *>(to), bytes),
                      Bytes(static_cast<char *>(const_cast<void *>(from)), bytes));
}

} // namespace kokkos_side
