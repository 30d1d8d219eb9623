plait_add(EXECUTABLE bench-graphs
  SOURCES main.cpp measure.cpp report.cpp run_module.cpp run_plait.cpp
  LIBRARIES bench-common ${CMAKE_DL_LIBS})

# Adds run_<peer>.cpp and links the remaining arguments, if the variable named by `found` is true.
function(plait_add_peer peer found)
  if(NOT ${found})
    message(STATUS "Plait: bench-graphs leaves out ${peer}, which was not found")
    return()
  endif()
  string(TOLOWER ${peer} lower)
  string(TOUPPER ${peer} upper)
  target_sources(bench-graphs PRIVATE run_${lower}.cpp)
  target_compile_definitions(bench-graphs PRIVATE BENCH_HAS_${upper})
  target_link_libraries(bench-graphs PRIVATE ${ARGN})
endfunction()

plait_add_peer(OpenMP OpenMP_CXX_FOUND OpenMP::OpenMP_CXX)

find_package(Taskflow QUIET)
plait_add_peer(Taskflow Taskflow_FOUND Taskflow::Taskflow)

plait_add_bench_module(bench-graphs starpu run_starpu.cpp PkgConfig::STARPU)
plait_add_bench_module(bench-graphs adapter run_starpu.cpp plait-starpu)
target_compile_definitions(bench-graphs PRIVATE
  $<$<TARGET_EXISTS:bench-graphs-starpu>:BENCH_HAS_STARPU>
  $<$<TARGET_EXISTS:bench-graphs-adapter>:BENCH_HAS_ADAPTER>)
