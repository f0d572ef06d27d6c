find_package(PkgConfig REQUIRED)
pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(OpenMP REQUIRED COMPONENTS C)

add_library(test_support STATIC support.c)
target_link_libraries(test_support PUBLIC weft PkgConfig::cmocka OpenMP::OpenMP_C ${CMAKE_DL_LIBS})

set(every_gpu cuda hip sim-32 sim-64)
set(every_backend seq serial openmp ${every_gpu})

# Runs a command under each back end. "openmp-avx2" also names the widest vectors to use, and
# "sim-64" the lanes of a wave.
function(add_runs name backends)
  foreach(run IN LISTS backends)
    string(REPLACE "openmp-" "openmp;WEFT_CPU_ISA=" settings WEFT_BACKEND=${run})
    string(REPLACE "sim-" "sim;WEFT_SIM_DEVICES=2;WEFT_SIM_WAVE=" settings "${settings}")
    # Some tests have more threads than cores, and some ask for more memory than there is.
    list(APPEND settings OMP_WAIT_POLICY=passive ASAN_OPTIONS=allocator_may_return_null=1:protect_shadow_gap=0)
    add_test(NAME ${name}.${run} COMMAND ${ARGN})
    set_tests_properties(${name}.${run} PROPERTIES ENVIRONMENT "${settings}" SKIP_RETURN_CODE 77 TIMEOUT 100)
  endforeach()
endfunction()

function(add_suite name backends)
  weft_add_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE test_support)
  add_runs(${name} "${backends}" ${name})
endfunction()

foreach(name builtin_reducers kernels ranges repeatability scans values)
  add_suite(${name} "${every_backend};openmp-avx2;openmp-plain" ${name}.c)
endforeach()
foreach(name constructs output linking memory queues)
  add_suite(${name} "${every_backend}" ${name}.c)
endforeach()
target_link_libraries(constructs PRIVATE atomic)
add_suite(captures "${every_backend}" captures.c captures/namesakes.c)
add_suite(captures_O0 "${every_gpu}" captures.c captures/namesakes.c)
target_compile_options(captures_O0 PRIVATE -O0)
add_suite(simulator "sim-32;sim-64" simulator.c)
target_compile_options(simulator PRIVATE -g)
add_suite(threads openmp threads.c)
add_suite(settings openmp settings.c)
add_suite(complex_math "${every_gpu}" complex_math.c)
add_suite(faults "${every_gpu}" faults.c)

find_path(WEFT_HIP_INCLUDE hip/hip_runtime_api.h HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES include)
find_library(WEFT_HIP_LIBRARY NAMES libamdhip64.so.7 libamdhip64.so.6 HINTS ENV ROCM_PATH PATHS /opt/rocm PATH_SUFFIXES lib)
add_suite(hip_api seq hip_api.c)
target_include_directories(hip_api PRIVATE ../src)
if(WEFT_HIP_INCLUDE)
  target_include_directories(hip_api SYSTEM PRIVATE ${WEFT_HIP_INCLUDE})
endif()
target_compile_definitions(hip_api PRIVATE HIP_LIBRARY="$<$<BOOL:${WEFT_HIP_LIBRARY}>:${WEFT_HIP_LIBRARY}>")

add_suite(tiles seq tiles.c ../src/backend/gpu/shape.c)
target_include_directories(tiles PRIVATE ../src ../device)

if(WEFT_WITH_CUDA)
  add_suite(no_image "cuda;sim-32" no_image.c)
  weft_use_weftcc(no_image --weft-targets=compute_999)
endif()

add_suite(kernels_O0 "openmp;${every_gpu}" kernels.c)
target_compile_options(kernels_O0 PRIVATE -O0)
add_suite(kernels_O3 "openmp;${every_gpu}" kernels.c)
target_compile_options(kernels_O3 PRIVATE -O3)

function(add_part name type worth)
  add_library(${name} ${type} linking/part.c ${ARGN})
  target_compile_definitions(${name} PRIVATE ENTRY=from_${name} WORTH=${worth})
  target_link_libraries(${name} PRIVATE weft)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  weft_use_weftcc(${name} --weft-targets=${WEFT_TARGETS})
endfunction()
add_part(static_library STATIC 1 linking/physics.c)
add_part(shared_library SHARED 2)
add_part(plugin MODULE 3 linking/crash.c)
target_link_libraries(linking PRIVATE static_library shared_library)
target_compile_definitions(linking PRIVATE PLUGIN="$<TARGET_FILE_NAME:plugin>")
# A sanitizer calls dlopen itself, and so would miss a RUNPATH.
target_link_options(linking PRIVATE LINKER:--disable-new-dtags)
add_dependencies(linking plugin)

# These build programs of their own, which a sanitised library would have to be linked like.
if(NOT WEFT_SANITIZE)
  foreach(name building drop_in refusals targets)
    add_suite(${name} openmp ${name}.c workshop.c)
    target_compile_definitions(${name} PRIVATE BUILD_DIR="${PROJECT_BINARY_DIR}" HOST_CC="${CMAKE_C_COMPILER}"
                               SOURCE_DIR="${PROJECT_SOURCE_DIR}" CMAKE="${CMAKE_COMMAND}" WITH_GPU=$<BOOL:${WEFT_WITH_GPU}>
                               WITH_CUDA=$<BOOL:${WEFT_WITH_CUDA}> WITH_AMD=$<BOOL:${WEFT_WITH_AMD}>
                               LLVM_DIR="${llvm_bin}" CUDA_DIR="${WEFT_CUDA_HOME}")
  endforeach()
endif()

foreach(grid "1" "40" "3;70;19")
  string(REPLACE ";" "x" name "heat_${grid}")
  add_runs(${name} "seq;serial;openmp;auto;sim-32;sim-64" heat ${grid})
endforeach()
