# The device library: bitcode that weft-lower links into programs.
if(NOT WEFT_WITH_GPU)
  return()
endif()

# Values are moved whole, padding included, so no word may be assumed to be initialised.
set(flags -std=gnu11 -O2 -Xclang -disable-llvm-passes -Xclang -no-enable-noundef-analysis
          -fconvergent-functions -fno-math-errno ${warnings} -DWEFT_DEVICE_PASS
          -I${PROJECT_SOURCE_DIR}/include -I${CMAKE_CURRENT_SOURCE_DIR})
set(nvptx --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx84 -ffreestanding)
set(amdgcn --target=amdgcn-amd-amdhsa -mcpu=gfx90a -mcode-object-version=5 -nogpulib -ffreestanding
           -fvisibility=default)
set(sim -ffreestanding -fno-convergent-functions) # so that calls of its queries can merge

function(add_bitcode name source)
  set(output ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}/${name}.bc)
  set(depfile ${CMAKE_CURRENT_BINARY_DIR}/${name}.d)
  add_custom_command(OUTPUT ${output} DEPENDS ${source} DEPFILE ${depfile} VERBATIM
                     COMMAND ${WEFT_CLANG} ${flags} ${ARGN} -MD -MF ${depfile} -emit-llvm
                             -c ${CMAKE_CURRENT_SOURCE_DIR}/${source} -o ${output})
  set(bitcode ${bitcode} ${output} PARENT_SCOPE)
endfunction()

foreach(name arithmetic atomic calls collectives exact loop output reduce scan scan_large scatter select teams updates)
  add_bitcode(${name} ${name}.c)
endforeach()
foreach(name complex_arithmetic complex_math)
  add_bitcode(${name} libc/${name}.c)
  add_bitcode(${name}_float libc/${name}.c -DIN_FLOAT -Wdouble-promotion)
endforeach()
foreach(name derived_math stdlib string)
  add_bitcode(${name} libc/${name}.c)
endforeach()
add_bitcode(stdio libc/stdio.c -ffreestanding)
foreach(vendor nvptx amdgcn sim)
  add_bitcode(${vendor} target/${vendor}.c ${${vendor}})
  add_bitcode(${vendor}_math libc/math.c ${${vendor}} "-DMATH_LIBRARY=\"target/${vendor}_math.h\"")
endforeach()
add_bitcode(nvptx_atomic target/nvptx_atomic.c ${nvptx})
add_bitcode(amdgcn_atomic target/builtin_atomic.c ${amdgcn})
add_bitcode(sim_atomic target/builtin_atomic.c ${sim})

add_custom_target(weft_device_library ALL DEPENDS ${bitcode})
set(WEFT_DEVICE_LIBRARY ${bitcode} PARENT_SCOPE)
install(FILES ${bitcode} DESTINATION ${WEFT_PRIVATE_DIR})
