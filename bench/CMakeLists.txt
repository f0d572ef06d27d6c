add_library(bench_harness OBJECT harness.c weft_services.c)
target_link_libraries(bench_harness PUBLIC weft ${CMAKE_DL_LIBS})

weft_add_program(bench main.c cases.c check.c weft_side.c)
target_link_libraries(bench PRIVATE bench_harness)

weft_add_program(bench-heavy heavy/main.c heavy/inputs.c heavy/check.c heavy/weft_side.c)
target_link_libraries(bench-heavy PRIVATE bench_harness)

weft_add_program(bench-views views/main.c views/weft_side.c)
target_link_libraries(bench-views PRIVATE bench_harness)

weft_add_program(bench-algorithms algorithms/main.c algorithms/problem.c algorithms/weft_side.c)
target_link_libraries(bench-algorithms PRIVATE bench_harness)

set(WEFT_BENCH_MARCH native CACHE STRING "The processor that the SIMD benchmark is built for")
weft_add_program(bench-simd simd.c)
target_compile_options(bench-simd PRIVATE -march=${WEFT_BENCH_MARCH})
target_link_libraries(bench-simd PRIVATE bench_harness)

weft_add_program(bench-shmem shmem/main.c shmem/transfers.c shmem/collectives.c)
