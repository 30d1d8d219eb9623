# One source, against Plait's StarPU layer and against a StarPU with CUDA.
set(sources main.cpp ../cuda_chain/kernel.cu)
plait_add(EXECUTABLE bench-starpu-cuda SOURCES ${sources} LIBRARIES plait-starpu bench-common)
if(PLAIT_STARPU_HAS_CUDA)
  plait_add(EXECUTABLE bench-starpu-cuda-peer
    SOURCES ${sources} LIBRARIES bench-common PkgConfig::STARPU_CUDA)
  set_target_properties(bench-starpu-cuda-peer PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
else()
  message(STATUS "Plait: leaving out bench-starpu-cuda-peer, which needs a StarPU with CUDA")
endif()
