# Compiles and links `target` through the weftcc being built. Further arguments go to weftcc.
function(weft_use_weftcc target)
  if(NOT WEFT_WITH_GPU)
    return()
  endif()
  set(launcher ${PROJECT_BINARY_DIR}/bin/weftcc ${ARGN} --weft-cc)
  set(tools ${WEFT_DEVICE_LIBRARY} ${PROJECT_BINARY_DIR}/${WEFT_PRIVATE_DIR}/weft-lower)
  set_target_properties(${target} PROPERTIES C_COMPILER_LAUNCHER "${launcher}"
                        C_LINKER_LAUNCHER "${launcher}" LINK_DEPENDS "${tools}")
  add_dependencies(${target} weftcc weft-lower weft_device_library)
endfunction()

# A test, example or benchmark, in the folder of the same name.
function(weft_add_program name)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_link_libraries(${name} PRIVATE weft m)
  if(name MATCHES "${WEFT_LEFT_OUT}")
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  weft_use_weftcc(${name} --weft-targets=${WEFT_TARGETS})
endfunction()
