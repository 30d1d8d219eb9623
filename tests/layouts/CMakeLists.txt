plait_add_tests(plait-layout-tests SOURCES layouts_test.cpp file_test.cpp property_test.cpp
                CUDA_SOURCES kernels.cu)
