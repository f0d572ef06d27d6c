foreach(name bucket_sort halo_exchange heat matrix_product particle_binning sparse_product)
  weft_add_program(${name} ${name}.c)
endforeach()
