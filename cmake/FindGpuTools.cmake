# WEFT_WITH_GPU says that LLVM was found, which is all that the simulator needs; WEFT_WITH_CUDA and
# WEFT_WITH_AMD that a vendor's tools were too. WEFT_ALL_TARGETS lists what they can build.
set(WEFT_WITH_GPU OFF)
set(WEFT_WITH_CUDA OFF)
set(WEFT_WITH_AMD OFF)
set(WEFT_AMD_TARGETS gfx90a,gfx942,gfx1100 CACHE STRING "The AMD GPUs that Weft, and by default programs, are built for")
if(NOT WEFT_GPU)
  message(STATUS "Weft: building for the CPU only, because WEFT_GPU is off")
  return()
endif()

find_program(WEFT_LLVM_CONFIG NAMES llvm-config-19 llvm-config-22 llvm-config-21 llvm-config-20 llvm-config)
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

find_path(WEFT_ROCM_BITCODE oclc_isa_version_942.bc HINTS ENV ROCM_PATH ${llvm_lib} PATHS /opt/rocm
          PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode)

if(NOT WEFT_CLANG OR NOT WEFT_LLVM_LIBRARY)
  message(STATUS "Weft: building for the CPU only, because clang and LLVM 19 or later were not found")
  return()
endif()

set(WEFT_WITH_GPU ON)
set(WEFT_LLD ${llvm_bin}/ld.lld)
set(WEFT_ALL_TARGETS sim)
add_library(weft_llvm INTERFACE IMPORTED)
target_include_directories(weft_llvm INTERFACE ${llvm_include})
target_link_libraries(weft_llvm INTERFACE ${WEFT_LLVM_LIBRARY})

if(WEFT_CUDA_HOME)
  set(WEFT_WITH_CUDA ON)
  string(APPEND WEFT_ALL_TARGETS ,compute_70)
else()
  message(STATUS "Weft: leaving out NVIDIA GPUs, because no CUDA toolkit was found (set CUDA_HOME)")
endif()
if(NOT WEFT_ROCM_BITCODE)
  message(STATUS "Weft: leaving out AMD GPUs, because ROCm 6 or later was not found (set ROCM_PATH)")
elseif(NOT EXISTS ${WEFT_LLD})
  message(STATUS "Weft: leaving out AMD GPUs, because ${WEFT_LLD} is missing")
else()
  set(WEFT_WITH_AMD ON)
  string(APPEND WEFT_ALL_TARGETS ,${WEFT_AMD_TARGETS})
endif()
message(STATUS "Weft: building for the CPU and ${WEFT_ALL_TARGETS}, with LLVM ${llvm_version}")
