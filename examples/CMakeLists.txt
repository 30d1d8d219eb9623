plait_add(EXECUTABLE readme SOURCES readme.cpp)
if(PLAIT_TESTS)
  add_test(NAME example.readme COMMAND readme)
endif()

add_subdirectory(common)
if(NOT TARGET example-common)
  return()
endif()

# Runs an example with the remaining arguments, once on each device.
function(plait_test_example example case)
  if(NOT PLAIT_TESTS)
    return()
  endif()
  foreach(device cpu cuda)
    add_test(NAME example.${example}.${case}.${device} COMMAND ${example} --device ${device} ${ARGN})
  endforeach()
  set_tests_properties(example.${example}.${case}.cuda PROPERTIES
    SKIP_REGULAR_EXPRESSION "--device cuda needs a GPU")
endfunction()

function(plait_test_example_with_opencl example case)
  plait_test_example(${ARGV})
  if(PLAIT_TESTS)
    add_test(NAME example.${example}.${case}.opencl COMMAND ${example} --device opencl ${ARGN})
    set_tests_properties(example.${example}.${case}.opencl PROPERTIES
      SKIP_REGULAR_EXPRESSION "--device opencl needs a device")
  endif()
endfunction()

function(plait_test_example_on_ranks example ranks)
  plait_add_mpi_test(example.${example}.ranks ${ranks} $<TARGET_FILE:${example}> ${ARGN})
endfunction()

add_subdirectory(dot)
add_subdirectory(minmax)
add_subdirectory(stencil)
add_subdirectory(cholesky)
add_subdirectory(cg)
