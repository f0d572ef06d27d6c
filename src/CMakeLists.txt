find_package(OpenMP REQUIRED COMPONENTS C)
find_package(Threads REQUIRED)

add_library(weft SHARED
  algorithms/array_reduce.c algorithms/arrays.c algorithms/copies.c algorithms/cpu_sort.c algorithms/fill.c algorithms/gpu_sort.c
  algorithms/scatter.c algorithms/select.c algorithms/sort.c algorithms/tokens.c
  backend/cpu/atomic.c backend/cpu/chained.c backend/cpu/exact.c backend/cpu/independent.c backend/cpu/launch.c
  backend/cpu/schedule.c backend/cpu/selection.c backend/cpu/teams.c
  backend/gpu/context.c backend/gpu/cuda.c backend/gpu/device.c backend/gpu/hip.c backend/gpu/history.c
  backend/gpu/image.c backend/gpu/grids.c backend/gpu/launch.c backend/gpu/leagues.c backend/gpu/memory.c backend/gpu/printer.c backend/gpu/queue.c
  backend/gpu/shape.c
  backend/sim/checks.c backend/sim/driver.c backend/sim/grid.c backend/sim/host_access.c
  backend/sim/meetings.c backend/sim/memory.c backend/sim/stream.c
  base/error.c base/failure.c base/fiber.c base/league.c base/patience.c base/registry.c base/room.c base/settings.c
  core/launch.c core/memory.c core/policy.c core/pool.c core/transfer.c
  shmem/active_sets.c shmem/addresses.c shmem/arena.c shmem/backing.c shmem/collectives.c shmem/combiners.c
  shmem/contexts.c shmem/folds.c shmem/heap.c shmem/locks.c shmem/meetings.c shmem/messages.c shmem/resting.c shmem/routines.c
  shmem/settings.c shmem/setup.c shmem/splits.c shmem/strided.c shmem/teams.c shmem/waits.c
  transport/fork.c transport/job.c transport/keeper.c transport/node.c transport/pages.c transport/statics.c
  view/copy.c view/cpu_copy.c view/gpu_copy.c view/overlap.c view/plan.c view/tiles.c view/view.c)
set_target_properties(weft PROPERTIES C_VISIBILITY_PRESET hidden VERSION ${PROJECT_VERSION}
                                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(weft PUBLIC ${PROJECT_SOURCE_DIR}/include PRIVATE . ../device)
target_link_libraries(weft PRIVATE OpenMP::OpenMP_C Threads::Threads ${CMAKE_DL_LIBS} atomic m)
target_compile_definitions(weft PRIVATE WEFT_SHMEM_LIBRARY)
# Its exit and fork handlers, and OpenMP's threads, must outlive a plug-in that loaded it.
target_link_options(weft PRIVATE LINKER:-z,nodelete)

if(WEFT_WITH_CUDA)
  target_compile_definitions(weft PRIVATE WEFT_WITH_CUDA)
  target_include_directories(weft SYSTEM PRIVATE ${WEFT_CUDA_HOME}/include)
endif()
weft_use_weftcc(weft --weft-runtime --weft-targets=${WEFT_ALL_TARGETS})

if(WEFT_SANITIZE)
  set(sanitizers -fsanitize=${WEFT_SANITIZE} -fno-sanitize-recover=all)
  target_compile_options(weft PUBLIC ${sanitizers})
  target_link_options(weft PUBLIC ${sanitizers})
endif()

install(TARGETS weft)
