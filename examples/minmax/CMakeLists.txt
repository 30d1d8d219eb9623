plait_add(EXECUTABLE minmax SOURCES main.cpp CUDA_SOURCES kernel.cu LIBRARIES example-common)
plait_test_example_with_opencl(minmax even -n 65536 --parts 16)
plait_test_example_with_opencl(minmax ragged -n 100003 --parts 7)
plait_test_example_with_opencl(minmax empty_parts -n 3 --parts 8)
