if(NOT PLAIT_EXAMPLES)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/common common)
endif()
if(NOT TARGET example-common)
  return()
endif()

plait_add(LIBRARY bench-common SOURCES work.cpp LIBRARIES example-common)
target_include_directories(bench-common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

add_subdirectory(graphs)
plait_add(EXECUTABLE bench-memory SOURCES memory.cpp LIBRARIES bench-common)

if(PLAIT_HAS_CUDA)
  plait_add(EXECUTABLE bench-cuda-chain
    SOURCES cuda_chain/main.cpp cuda_chain/kernel.cu LIBRARIES bench-common)
else()
  message(STATUS "Plait: leaving out bench-cuda-chain, which needs CUDA")
endif()

if(PLAIT_HAS_CUDA AND TARGET tiled-cholesky)
  plait_add(EXECUTABLE bench-cholesky
    SOURCES cholesky/main.cpp cholesky/resident.cpp LIBRARIES bench-common tiled-cholesky)
else()
  message(STATUS "Plait: leaving out bench-cholesky, which needs CUDA and the cholesky example")
endif()
