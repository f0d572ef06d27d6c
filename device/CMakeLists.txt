# The device library: bitcode that weft-lower links into programs.
if(NOT WEFT_WITH_GPU)
  return()
endif()

# Values are moved whole, padding included, so no word may be assumed to be initialised.
set(flags -std=gnu11 -O2 -Xclang -disable-llvm-passes -Xclang -no-enable-noundef-analysis
          -fconvergent-functions -fno-math-errno ${warnings}
          -I${PROJECT_SOURCE_DIR}/include -I${CMAKE_CURRENT_SOURCE_DIR})
set(nvptx --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx84 -ffreestanding)

function(add_bitcode source)
  cmake_path(GET source STEM name)
  set(output ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}/${name}.bc)
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${name}.d)
  add_custom_command(OUTPUT ${output} DEPENDS ${source} DEPFILE ${depfile} VERBATIM
                     COMMAND ${WEFT_CLANG} ${flags} ${ARGN} -MD -MF ${depfile} -emit-llvm
                             -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output})
  set(bitcode ${bitcode} ${output} PARENT_SCOPE)
endfunction()

add_bitcode(loop.c)
add_bitcode(reduce.c)
add_bitcode(scan.c)
add_bitcode(scan_large.c)
add_bitcode(libc/complex_arithmetic.c)
add_bitcode(libc/complex_math.c)
add_bitcode(libc/string.c)
add_bitcode(target/nvptx.c ${nvptx})
add_bitcode(target/nvptx_atomic.c ${nvptx})
add_bitcode(target/nvptx_libc.c ${nvptx})

add_custom_target(weft_device_library ALL DEPENDS ${bitcode})
set(WEFT_DEVICE_LIBRARY ${bitcode} PARENT_SCOPE)
install(FILES ${bitcode} DESTINATION ${WEFT_PRIVATE_DIR})
