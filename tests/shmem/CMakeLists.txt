add_library(pe_support STATIC pes.c)
target_link_libraries(pe_support PUBLIC test_support m)

# Most have no kernels, and so need no weftcc.
function(add_plain_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE pe_support)
  add_dependencies(${name} weftrun)
  if(name MATCHES "${WEFT_LEFT_OUT}")
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

function(add_jobs name counts)
  foreach(count IN LISTS counts)
    add_runs(${name}.${count} openmp weftrun -n ${count} ${ARGN})
  endforeach()
endfunction()

foreach(name atomics collectives heap reductions rma teams waits)
  add_plain_program(shmem_${name} ${name}.c)
  add_jobs(shmem_${name} "1;2;3;8" $<TARGET_FILE:shmem_${name}>)
endforeach()

# Without optimisation, the small routines are the library's.
foreach(name atomics rma)
  add_plain_program(shmem_${name}_O0 ${name}.c)
  target_compile_options(shmem_${name}_O0 PRIVATE -O0)
  add_jobs(shmem_${name}_O0 3 $<TARGET_FILE:shmem_${name}_O0>)
endforeach()
foreach(name collectives reductions teams waits)
  target_compile_options(shmem_${name} PRIVATE -O0) # they inline nothing that matters
endforeach()

foreach(name collectives heap reductions teams)
  add_jobs(shmem_${name}.debug 3 env SHMEM_DEBUG=1 $<TARGET_FILE:shmem_${name}>)
endforeach()
add_jobs(shmem_waits 64 $<TARGET_FILE:shmem_waits>)
# On a machine that seems this large, a meeting takes two rounds.
add_runs(shmem_collectives.rounds openmp env HWLOC_SYNTHETIC=pu:64 $<TARGET_FILE:weftrun> -n 38 $<TARGET_FILE:shmem_collectives>)

weft_add_program(shmem_processes processes.c)
target_link_libraries(shmem_processes PRIVATE pe_support)
add_jobs(shmem_processes "1;3" $<TARGET_FILE:shmem_processes>)
add_runs(shmem_processes.2 "cuda;sim-32" weftrun -n 2 $<TARGET_FILE:shmem_processes>)

add_jobs(bucket_sort "1;5" $<TARGET_FILE:bucket_sort> 20000)
add_jobs(halo_exchange "1;5" $<TARGET_FILE:halo_exchange> 67)

add_plain_program(scenes scenes.c)
add_plain_program(shmem_jobs jobs.c)
add_dependencies(shmem_jobs scenes)
target_compile_definitions(shmem_jobs PRIVATE SANITIZERS="${WEFT_SANITIZE}")
add_runs(shmem_jobs openmp env "PATH=${PROJECT_BINARY_DIR}/bin:${CMAKE_CURRENT_BINARY_DIR}:$ENV{PATH}" $<TARGET_FILE:shmem_jobs>)

if(NOT WEFT_SANITIZE)
  add_plain_program(shmem_programs programs.c)
  add_plain_program(shmem_room room.c ../../src/base/room.c)
  target_include_directories(shmem_room PRIVATE ../../src)
  foreach(name shmem_programs shmem_room)
    target_sources(${name} PRIVATE ../workshop.c)
    target_compile_definitions(${name} PRIVATE ${workshop_definitions})
    add_runs(${name} openmp ${name})
  endforeach()
endif()
