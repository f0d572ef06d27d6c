foreach(name heat matrix_product sparse_product)
  weft_add_program(${name} ${name}.c)
endforeach()
