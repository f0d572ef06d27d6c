add_library(bench_harness OBJECT harness.c weft_services.c)
target_link_libraries(bench_harness PUBLIC weft ${CMAKE_DL_LIBS})

weft_add_program(bench main.c cases.c check.c weft_side.c)
target_link_libraries(bench PRIVATE bench_harness)

weft_add_program(bench-heavy heavy/main.c heavy/inputs.c heavy/check.c heavy/weft_side.c)
target_link_libraries(bench-heavy PRIVATE bench_harness)
