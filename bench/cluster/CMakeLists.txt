if(NOT PLAIT_HAS_MPI)
  message(STATUS "Plait: leaving out bench-cluster, which needs MPI")
  return()
endif()

plait_add(LIBRARY bench-cluster-common SOURCES measure.cpp LIBRARIES bench-common MPI::MPI_CXX)
plait_add(EXECUTABLE bench-cluster SOURCES main.cpp LIBRARIES bench-cluster-common plait::mpi)

if(TARGET plait-starpumpi)
  # The same source on Plait's StarPU layer.
  plait_add(EXECUTABLE bench-cluster-starpu-api
    SOURCES starpu.cpp LIBRARIES bench-cluster-common plait::starpumpi)
endif()

if(PKG_CONFIG_FOUND)
  pkg_search_module(STARPU_MPI QUIET IMPORTED_TARGET starpumpi-1.4 starpumpi-1.3)
endif()
if(STARPU_MPI_FOUND)
  plait_add(EXECUTABLE bench-cluster-starpu
    SOURCES starpu.cpp LIBRARIES bench-cluster-common PkgConfig::STARPU_MPI)
else()
  message(STATUS "Plait: leaving out bench-cluster-starpu, which needs StarPU-MPI")
endif()
