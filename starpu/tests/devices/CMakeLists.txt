set(sources helpers.c models.c profiling.c)
set(libraries "")
if(PLAIT_HAS_OPENCL)
  list(APPEND sources opencl.c)
  list(APPEND libraries OpenCL::OpenCL)
endif()
starpu_add_tests(starpu-device-tests SOURCES ${sources} LIBRARIES ${libraries})

# Apart, so that the others need not load cuBLAS.
if(PLAIT_HAS_CUDA)
  starpu_add_tests(starpu-cuda-tests PLAIT_SOURCES cuda.c
                   LIBRARIES CUDA::cudart_static CUDA::cublas)
endif()
