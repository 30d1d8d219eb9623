# Sets PLAIT_HAS_CUDA and cuda_prefix if there is a toolkit that knows C++20.
set(PLAIT_HAS_CUDA OFF)
if(PLAIT_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  if(CUDAToolkit_FOUND AND CUDAToolkit_NVCC_EXECUTABLE)
    set(PLAIT_HAS_CUDA ON)
    cmake_path(GET CUDAToolkit_BIN_DIR PARENT_PATH cuda_prefix)
    include(${CMAKE_CURRENT_LIST_DIR}/plait-nvcc.cmake)
  else()
    message(STATUS "Plait: building without CUDA, which needs toolkit 12 or later")
  endif()
endif()

# The libraries hold no device code.
if(PLAIT_HAS_CUDA AND (PLAIT_APPS OR PLAIT_EXAMPLES OR PLAIT_BENCH OR PLAIT_TESTS))
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    # The driver compiles the embedded PTX for the cards in between and beyond.
    set(CMAKE_CUDA_ARCHITECTURES 75 90)
  endif()
  enable_language(CUDA)
endif()
