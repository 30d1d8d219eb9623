plait_add(EXECUTABLE dot SOURCES main.cpp CUDA_SOURCES kernel.cu LIBRARIES example-common)
plait_test_example_with_opencl(dot even -n 65536 --parts 16)
plait_test_example_with_opencl(dot ragged -n 100003 --parts 7)
plait_test_example_with_opencl(dot empty_parts -n 3 --parts 8)
