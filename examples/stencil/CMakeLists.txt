plait_add(EXECUTABLE stencil SOURCES main.cpp CUDA_SOURCES kernel.cu LIBRARIES example-common)
plait_test_example_with_opencl(stencil even -n 128 --strip 16 --steps 10)
plait_test_example_with_opencl(stencil ragged -n 101 --strip 25 --steps 7)
plait_test_example_with_opencl(stencil one_strip -n 9 --strip 64 --steps 3)
