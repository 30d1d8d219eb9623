find_package(PkgConfig QUIET)
if(PKG_CONFIG_FOUND)
  pkg_check_modules(OPENBLAS QUIET IMPORTED_TARGET openblas)
endif()
if(NOT OPENBLAS_FOUND)
  message(STATUS "Plait: leaving out cholesky, which needs OpenBLAS")
  return()
endif()
if(PLAIT_HAS_CUDA AND NOT (TARGET CUDA::cublas AND TARGET CUDA::cusolver))
  message(STATUS "Plait: leaving out cholesky, which with CUDA needs cuBLAS and cuSOLVER")
  return()
endif()

plait_add(LIBRARY tiled-cholesky
  SOURCES factorise.cpp host_matrix.cpp kernels_cpu.cpp problem.cpp
  LIBRARIES example-common PkgConfig::OPENBLAS
  CUDA_SOURCES kernels_cuda.cpp solve.cu
  CUDA_LIBRARIES CUDA::cublas CUDA::cusolver)

plait_add(EXECUTABLE cholesky SOURCES main.cpp LIBRARIES tiled-cholesky plait::mpi)
plait_test_example(cholesky even -n 512 --tile 64 --repeat 1)
plait_test_example(cholesky ragged -n 301 --tile 50 --repeat 2)
plait_test_example(cholesky wide_tiles -n 1500 --tile 601 --repeat 1)
plait_test_example(cholesky one_tile -n 17 --tile 64 --repeat 1)
plait_test_example_on_ranks(cholesky 4 -n 701 --tile 80 --repeat 2)
