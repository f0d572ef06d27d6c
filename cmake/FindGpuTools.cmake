# Sets WEFT_WITH_GPU, and if it is true WEFT_CLANG, WEFT_CUDA_HOME and the target weft_llvm.
set(WEFT_WITH_GPU OFF)
if(NOT WEFT_GPU)
  message(STATUS "Weft: building for the CPU only, because WEFT_GPU is off")
  return()
endif()

find_program(WEFT_LLVM_CONFIG NAMES llvm-config-19 llvm-config)
if(WEFT_LLVM_CONFIG)
  execute_process(COMMAND ${WEFT_LLVM_CONFIG} --version --bindir --includedir --libdir
                  OUTPUT_VARIABLE llvm OUTPUT_STRIP_TRAILING_WHITESPACE)
  string(REPLACE "\n" ";" llvm "${llvm}")
  list(POP_FRONT llvm llvm_version llvm_bin llvm_include llvm_lib)
  if(llvm_version VERSION_GREATER_EQUAL 19 AND EXISTS ${llvm_include}/llvm-c/Core.h)
    # clang and libLLVM must be of one version, so both come from the same place.
    find_program(WEFT_CLANG clang PATHS ${llvm_bin} NO_DEFAULT_PATH)
    find_library(WEFT_LLVM_LIBRARY LLVM PATHS ${llvm_lib} NO_DEFAULT_PATH)
  endif()
endif()

find_program(WEFT_PTXAS ptxas)
if(WEFT_PTXAS)
  file(REAL_PATH ${WEFT_PTXAS} ptxas)
  cmake_path(SET beside_ptxas NORMALIZE ${ptxas}/../..)
endif()
find_path(WEFT_CUDA_HOME nvvm/libdevice/libdevice.10.bc
          HINTS ENV CUDA_HOME ENV CUDA_PATH ${beside_ptxas} PATHS /usr/local/cuda /opt/cuda)

if(NOT WEFT_CLANG OR NOT WEFT_LLVM_LIBRARY)
  message(STATUS "Weft: building for the CPU only, because clang and LLVM 19 or later were not found")
elseif(NOT WEFT_CUDA_HOME)
  message(STATUS "Weft: building for the CPU only, because no CUDA toolkit was found (set CUDA_HOME)")
else()
  message(STATUS "Weft: building for the CPU and NVIDIA GPUs, with LLVM ${llvm_version} and ${WEFT_CUDA_HOME}")
  set(WEFT_WITH_GPU ON)
  add_library(weft_llvm INTERFACE IMPORTED)
  target_include_directories(weft_llvm INTERFACE ${llvm_include})
  target_link_libraries(weft_llvm INTERFACE ${WEFT_LLVM_LIBRARY})
endif()
