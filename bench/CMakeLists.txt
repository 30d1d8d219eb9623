if(NOT PLAIT_EXAMPLES)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/common common)
endif()
if(NOT TARGET example-common)
  return()
endif()

include_directories(${CMAKE_CURRENT_SOURCE_DIR})
add_subdirectory(graphs)
