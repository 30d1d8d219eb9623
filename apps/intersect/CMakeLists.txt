file(READ kernels/path.inc path_text)
file(READ kernels/opencl.cl opencl_text)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/path.inc kernels/opencl.cl)
configure_file(kernels/opencl_source.hpp.in opencl_source.hpp @ONLY)

plait_add(LIBRARY plait-intersect-lib
  SOURCES kernels/arrays.cpp kernels/opencl.cpp kernels/simd.cpp
          stream/binary_reader.cpp stream/files.cpp stream/input.cpp stream/join.cpp
          stream/lines.cpp stream/npy.cpp stream/number.cpp stream/print.cpp stream/readers.cpp
          stream/records.cpp stream/rounds.cpp stream/sorter.cpp stream/text.cpp
          stream/text_reader.cpp stream/workers.cpp
  CUDA_SOURCES kernels/cuda.cu
  LIBRARIES plait-tool hwy::hwy)
# Highway includes this file once for each instruction set. The compiler's own vectorisation would
# only slow its searches down.
set_source_files_properties(kernels/simd.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
                                                        COMPILE_OPTIONS -fno-tree-vectorize)
target_include_directories(plait-intersect-lib PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

plait_add(EXECUTABLE plait-intersect SOURCES arguments.cpp main.cpp
          LIBRARIES plait-intersect-lib plait-cli-parser)
plait_link_for_a_quick_start(plait-intersect)
plait_install_tool(plait-intersect)

if(TARGET plait-app-testing)
  plait_add_tool_test(plait-intersect LIBRARIES plait-intersect-lib
    SOURCES tests/arrays_test.cpp tests/command_test.cpp tests/files_test.cpp tests/text_test.cpp)
endif()
