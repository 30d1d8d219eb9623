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

# Two libraries have StarPU's names, so the one probe becomes a module for each.
function(plait_add_starpu_probe name library)
  set(module bench-graphs-${name})
  add_library(${module} MODULE run_starpu.cpp ../work.cpp)
  plait_set_options(${module})
  target_compile_features(${module} PRIVATE cxx_std_20)
  target_include_directories(${module} PRIVATE
    $<TARGET_PROPERTY:bench-common,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_libraries(${module} PRIVATE ${library})
  set_target_properties(${module} PROPERTIES PREFIX ""
                        LIBRARY_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:bench-graphs>)
  string(TOUPPER ${name} upper)
  target_compile_definitions(bench-graphs PRIVATE BENCH_HAS_${upper})
  add_dependencies(bench-graphs ${module})
endfunction()

if(STARPU_FOUND)
  plait_add_starpu_probe(starpu PkgConfig::STARPU)
else()
  message(STATUS "Plait: bench-graphs leaves out StarPU, which was not found")
endif()
if(TARGET plait-starpu)
  plait_add_starpu_probe(adapter plait-starpu)
endif()
