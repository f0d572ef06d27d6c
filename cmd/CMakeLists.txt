add_library(weft_tool STATIC common/tool.c)
set_target_properties(weft_tool PROPERTIES ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(weft_tool PUBLIC . ../include ../src ../device)

add_executable(weftcc
  weftcc/build.c weftcc/command_line.c weftcc/compile.c weftcc/device_options.c weftcc/device_pass.c
  weftcc/host_compiler.c weftcc/link.c weftcc/main.c weftcc/one_step.c weftcc/options.c weftcc/path.c
  weftcc/scratch.c weftcc/section.c weftcc/statics.c weftcc/toolchain.c)
target_link_libraries(weftcc PRIVATE weft_tool)
target_compile_definitions(weftcc PRIVATE
  WEFT_LIBRARY_DIR="${CMAKE_INSTALL_LIBDIR}"
  WEFT_CLANG="$<$<BOOL:${WEFT_WITH_GPU}>:${WEFT_CLANG}>" WEFT_LLD="${WEFT_LLD}"
  WEFT_CUDA_HOME="$<$<BOOL:${WEFT_WITH_CUDA}>:${WEFT_CUDA_HOME}>"
  WEFT_ROCM_BITCODE="$<$<BOOL:${WEFT_WITH_AMD}>:${WEFT_ROCM_BITCODE}>" WEFT_AMD_TARGETS="${WEFT_AMD_TARGETS}")

add_executable(weft-info weft-info/main.c)
target_link_libraries(weft-info PRIVATE weft)
weft_use_weftcc(weft-info --weft-targets=${WEFT_ALL_TARGETS})

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
pkg_check_modules(hwloc REQUIRED IMPORTED_TARGET hwloc>=2.5)
add_executable(weftrun weftrun/binding.c weftrun/main.c weftrun/options.c weftrun/output.c weftrun/start.c
                       weftrun/supervise.c ../src/base/patience.c ../src/transport/job.c)
target_include_directories(weftrun PRIVATE . ../include ../src)
target_link_libraries(weftrun PRIVATE PkgConfig::hwloc Threads::Threads)

install(TARGETS weftcc weftrun weft-info DESTINATION bin)

if(NOT WEFT_WITH_GPU)
  return()
endif()

set(private_dir ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR})

add_library(weft_attach STATIC weftcc/attach.c)
target_include_directories(weft_attach PRIVATE ../include ../src)
set_target_properties(weft_attach PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_custom_command(TARGET weft_attach POST_BUILD VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E copy $<TARGET_OBJECTS:weft_attach> ${private_dir}/attach.o)

# A program of its own, so that weftcc loads LLVM only when it links.
add_executable(weft-lower
  lower/amdgcn.c lower/amdgcn_memory.c lower/atomics.c lower/captures.c lower/check.c lower/context.c
  lower/entry.c lower/flatten.c lower/flow.c lower/image.c lower/ir.c lower/isolate.c lower/load.c
  lower/main.c lower/math.c lower/narrow_stores.c lower/nvptx.c lower/origins.c lower/overlap.c lower/print.c lower/ptxas.c lower/sim.c
  lower/sim_checks.c lower/sim_early.c lower/stack.c lower/target.c lower/trail.c lower/values.c lower/variables.c
  lower/weigh.c lower/wrapping_loops.c)
target_link_libraries(weft-lower PRIVATE weft_tool weft_llvm)
set_target_properties(weft-lower PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${private_dir} INSTALL_RPATH_USE_LINK_PATH ON)
add_dependencies(weft-lower weft_attach)

install(TARGETS weft-lower DESTINATION ${WEFT_PRIVATE_DIR})
install(FILES ${private_dir}/attach.o DESTINATION ${WEFT_PRIVATE_DIR})
