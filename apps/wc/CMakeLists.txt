plait_add(LIBRARY plait-wc-lib
  SOURCES counter.cpp cpu_engine.cpp input.cpp simd_kernel.cpp staged_engine.cpp
  CUDA_SOURCES cuda_kernel.cu
  LIBRARIES hwy::hwy)
# Highway includes this file once for each instruction set.
set_source_files_properties(simd_kernel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(plait-wc-lib PUBLIC ${PROJECT_SOURCE_DIR}/apps)

plait_add(EXECUTABLE plait-wc SOURCES arguments.cpp main.cpp table.cpp
          LIBRARIES plait-wc-lib CLI11::CLI11 fmt::fmt)
# Only Highway's debug assertions need its shared library, which is slow to load.
target_link_options(plait-wc PRIVATE LINKER:--as-needed)
install(TARGETS plait-wc)

if(TARGET plait-app-testing)
  plait_add_tool_test(plait-wc LIBRARIES plait-wc-lib fmt::fmt
    SOURCES tests/command_test.cpp tests/counter_test.cpp tests/kernel_test.cpp tests/reference.cpp)
endif()
