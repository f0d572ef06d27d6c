weft_add_program(bench main.c cases.c check.c weft_side.c)
target_link_libraries(bench PRIVATE ${CMAKE_DL_LIBS})
