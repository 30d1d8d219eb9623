cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES CXX)
enable_testing()

include(FetchContent)
FetchContent_Declare(plait GIT_REPOSITORY ${REPOSITORY} GIT_TAG main)
FetchContent_MakeAvailable(plait)
if(NOT DEFINED plait_HAS_CUDA)
  message(FATAL_ERROR "A subproject must tell what it has, as the package does")
endif()

add_executable(readme ${EXAMPLES}/readme.cpp)
target_link_libraries(readme PRIVATE plait::plait)
install(TARGETS readme)

# This only makes the test quicker.
target_precompile_headers(plait PRIVATE <plait/plait.hpp> <filesystem> <condition_variable> <map>)
