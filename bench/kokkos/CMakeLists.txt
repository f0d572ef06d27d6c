# The Kokkos side of the benchmark, against an installed Kokkos that is position-independent.
cmake_minimum_required(VERSION 3.21)
project(KokkosSide LANGUAGES CXX)
find_package(Kokkos REQUIRED)

add_library(kokkos_side MODULE side.cpp)
target_link_libraries(kokkos_side PRIVATE Kokkos::kokkos)

add_library(kokkos_views MODULE views.cpp)
target_link_libraries(kokkos_views PRIVATE Kokkos::kokkos)

add_library(kokkos_algorithms MODULE algorithms.cpp)
target_link_libraries(kokkos_algorithms PRIVATE Kokkos::kokkos)

add_executable(axpy_dot ../compile/axpy_dot.cpp)
target_link_libraries(axpy_dot PRIVATE Kokkos::kokkos)
