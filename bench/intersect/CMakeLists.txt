plait_add(EXECUTABLE bench-intersect SOURCES main.cpp tasks.cpp CUDA_SOURCES gpu.cpp thrust.cu
          LIBRARIES bench-common plait-intersect-lib)
