if(NOT PLAIT_EXAMPLES)
  add_subdirectory(${PROJECT_SOURCE_DIR}/examples/common common)
endif()
if(NOT TARGET example-common)
  return()
endif()

find_package(fmt QUIET)
add_subdirectory(rows)
plait_add(LIBRARY bench-common
  SOURCES child.cpp graphs/graph.cpp work.cpp LIBRARIES example-common bench-report)
target_include_directories(bench-common PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})

find_package(OpenMP QUIET COMPONENTS CXX)
find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_search_module(STARPU QUIET IMPORTED_TARGET starpu-1.4 starpu-1.3)
endif()

# Builds PROGRAM-NAME.so from one source, if the library was found. Two libraries have StarPU's
# names, so no program can link them both.
function(plait_add_bench_module program name source library)
  set(module ${program}-${name})
  if(NOT TARGET ${library})
    message(STATUS "Plait: ${program} leaves out ${name}, which was not found")
    return()
  endif()
  add_library(${module} MODULE ${source} ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/work.cpp)
  plait_set_options(${module})
  target_compile_features(${module} PRIVATE cxx_std_20)
  target_include_directories(${module} PRIVATE
    $<TARGET_PROPERTY:bench-common,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${module} PRIVATE ${library})
  set_target_properties(${module} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:${program}>)
  add_dependencies(${program} ${module})
endfunction()

add_subdirectory(cluster)
add_subdirectory(graphs)
add_subdirectory(opencl)
if(TARGET tiled-cholesky)
  add_subdirectory(operations)
else()
  message(STATUS "Plait: leaving out bench-operations, which needs the cholesky example")
endif()
if(TARGET plait-intersect-lib)
  add_subdirectory(intersect)
endif()
plait_add(EXECUTABLE bench-memory SOURCES memory.cpp LIBRARIES bench-common)
if(TARGET plait-snake-scenes)
  plait_add(EXECUTABLE bench-snake SOURCES snake.cpp LIBRARIES bench-common plait-snake-scenes)
endif()

if(OpenMP_CXX_FOUND)
  plait_add(EXECUTABLE bench-parallel SOURCES parallel.cpp LIBRARIES bench-common OpenMP::OpenMP_CXX)
  # A short loop's speed depends on where its code lies, by up to half. This makes that equal.
  target_compile_options(bench-parallel PRIVATE -falign-loops=64)
else()
  message(STATUS "Plait: leaving out bench-parallel, which needs OpenMP")
endif()

if(PLAIT_HAS_CUDA)
  plait_add(EXECUTABLE bench-cuda-chain
    SOURCES cuda_chain/main.cpp cuda_chain/kernel.cu LIBRARIES bench-common)
  plait_add(EXECUTABLE bench-parts SOURCES parts/main.cpp parts/kernel.cu LIBRARIES bench-common)
else()
  message(STATUS "Plait: leaving out bench-cuda-chain and bench-parts, which need CUDA")
endif()

if(PLAIT_HAS_CUDA AND TARGET plait-wc-lib)
  add_subdirectory(wc)
else()
  message(STATUS "Plait: leaving out bench-wc-resident, which needs CUDA and plait-wc")
endif()

if(PLAIT_HAS_CUDA AND TARGET tiled-cholesky)
  plait_add(EXECUTABLE bench-cholesky
    SOURCES cholesky/main.cpp cholesky/resident.cpp LIBRARIES bench-common tiled-cholesky)
  plait_add(EXECUTABLE bench-placement
    SOURCES placement/main.cpp placement/jobs.cpp ${PROJECT_SOURCE_DIR}/examples/dot/kernel.cu
    LIBRARIES bench-common tiled-cholesky)
else()
  message(STATUS
    "Plait: leaving out bench-cholesky and bench-placement, which need CUDA and the cholesky example")
endif()

if(PKG_CONFIG_FOUND AND PLAIT_HAS_CUDA)
  # Debian's StarPU has no CUDA, so these peers may come from another.
  set(STARPU_CUDA_ROOT "" CACHE PATH "The prefix of a StarPU with CUDA, for the benchmarks")
  list(PREPEND CMAKE_PREFIX_PATH ${STARPU_CUDA_ROOT})
  pkg_search_module(STARPU_CUDA QUIET IMPORTED_TARGET starpu-1.4 starpu-1.3)
endif()
if(STARPU_CUDA_FOUND)
  include(CheckCXXSymbolExists)
  set(CMAKE_REQUIRED_INCLUDES ${STARPU_CUDA_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_symbol_exists(STARPU_USE_CUDA starpu_config.h PLAIT_STARPU_HAS_CUDA)
endif()
if(PLAIT_HAS_CUDA AND TARGET plait-starpu)
  add_subdirectory(starpu_cuda)
else()
  message(STATUS "Plait: leaving out bench-starpu-cuda, which needs CUDA and Plait's StarPU layer")
endif()
if(TARGET bench-cholesky AND PLAIT_STARPU_HAS_CUDA)
  plait_add(EXECUTABLE bench-starpu-cholesky
    SOURCES cholesky/starpu.cpp LIBRARIES bench-common tiled-cholesky PkgConfig::STARPU_CUDA)
else()
  message(STATUS "Plait: leaving out bench-starpu-cholesky, which needs a StarPU with CUDA")
endif()
