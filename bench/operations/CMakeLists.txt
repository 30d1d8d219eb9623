plait_add(EXECUTABLE bench-operations
  SOURCES main.cpp operations.cpp side_plain.cpp side_plait.cpp trial.cpp
  LIBRARIES bench-common tiled-cholesky ${CMAKE_DL_LIBS})

find_package(Taskflow QUIET)
plait_add_bench_module(bench-operations adapter side_starpu.cpp plait-starpu)
plait_add_bench_module(bench-operations starpu side_starpu.cpp PkgConfig::STARPU)
plait_add_bench_module(bench-operations openmp side_openmp.cpp OpenMP::OpenMP_CXX)
plait_add_bench_module(bench-operations taskflow side_taskflow.cpp Taskflow::Taskflow)
