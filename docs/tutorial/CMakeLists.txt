cmake_minimum_required(VERSION 3.22)
project(heat LANGUAGES CXX)

find_package(plait 0.1 REQUIRED COMPONENTS mpi)

foreach(step first parts errors loop gpu mistake)
  add_executable(heat-${step} ${step}.cpp)
  target_link_libraries(heat-${step} PRIVATE plait::plait)
endforeach()

add_executable(heat-cluster cluster.cpp)
target_link_libraries(heat-cluster PRIVATE plait::mpi)

if(plait_HAS_CUDA)
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75)  # the driver compiles this for newer GPUs
  endif()
  enable_language(CUDA)
  add_library(heat-kernels STATIC kernels.cu)
  target_link_libraries(heat-kernels PRIVATE plait::plait)
  target_link_libraries(heat-gpu PRIVATE heat-kernels)
  target_link_libraries(heat-cluster PRIVATE heat-kernels)
endif()
