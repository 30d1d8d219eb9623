find_package(Threads REQUIRED)
configure_file(${PROJECT_SOURCE_DIR}/cmake/build.hpp.in
               ${PROJECT_BINARY_DIR}/include/plait/build.hpp)

# Static, so that a program which names no back end links none.
add_library(plait STATIC
  base/cpu_count.cpp)
add_library(plait::plait ALIAS plait)
plait_set_options(plait)
set_target_properties(plait PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(plait PRIVATE -fno-semantic-interposition)
target_compile_features(plait PUBLIC cxx_std_20)
target_include_directories(plait
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(plait PUBLIC Threads::Threads)
if(PLAIT_HAS_CUDA)
  target_link_libraries(plait PUBLIC CUDA::cudart_static)
endif()
