# libstarpu-1.4.so: StarPU's C API, with the whole of Plait's core inside.
set(STARPU_USE_CUDA ${PLAIT_HAS_CUDA})
set(STARPU_USE_OPENCL ${PLAIT_HAS_OPENCL})
set(STARPU_USE_MPI ${PLAIT_HAS_MPI})
find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(HWLOC QUIET hwloc)
endif()
set(STARPU_HAVE_HWLOC ${HWLOC_FOUND})
configure_file(cmake/starpu_config.h.in include/starpu_config.h)

add_library(plait-starpu SHARED)
add_library(plait::starpu ALIAS plait-starpu)
plait_set_options(plait-starpu)
set_target_properties(plait-starpu PROPERTIES OUTPUT_NAME starpu-1.4
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/lib)
target_include_directories(plait-starpu
  PUBLIC include ${CMAKE_CURRENT_BINARY_DIR}/include
  PRIVATE src ${PROJECT_SOURCE_DIR}/src)
# A call within the library costs what it does in a program.
target_compile_options(plait-starpu PRIVATE -fno-semantic-interposition
                       $<$<CXX_COMPILER_ID:GNU>:-fno-ivopts>)
target_link_options(plait-starpu PRIVATE LINKER:-Bsymbolic-functions
                    LINKER:--whole-archive,$<TARGET_FILE:plait>,--no-whole-archive)
# Threads run its code as they end, so dlclose must leave it loaded.
target_link_options(plait-starpu PRIVATE LINKER:-z,nodelete)
target_link_libraries(plait-starpu PRIVATE plait::plait ${HWLOC_LINK_LIBRARIES})
# What starpu.h includes. A program links the libraries that it calls itself.
set(starpu_system_includes ${HWLOC_INCLUDE_DIRS})
if(PLAIT_HAS_CUDA)
  list(APPEND starpu_system_includes ${CUDAToolkit_INCLUDE_DIRS})
endif()
if(PLAIT_HAS_OPENCL)
  list(APPEND starpu_system_includes ${OpenCL_INCLUDE_DIRS})
  target_link_libraries(plait-starpu PRIVATE OpenCL::OpenCL)
endif()
target_include_directories(plait-starpu SYSTEM PUBLIC ${starpu_system_includes})

function(plait_add_folders_of)
  foreach(fragment IN LISTS ARGN)
    cmake_path(GET fragment PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# Each family adds its own sources, and its own tests.
file(GLOB families CONFIGURE_DEPENDS src/*/CMakeLists.txt)
plait_add_folders_of(${families})

include(cmake/Install.cmake)

if(PLAIT_TESTS)
  include(tests/support/Support.cmake)
  file(GLOB suites CONFIGURE_DEPENDS tests/*/CMakeLists.txt)
  plait_add_folders_of(${suites})
endif()

if(PLAIT_HAS_MPI)
  add_subdirectory(mpi)
endif()
