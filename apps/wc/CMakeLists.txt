plait_add(LIBRARY plait-wc-lib
  SOURCES alphabet.cpp counter.cpp decoder.cpp input.cpp resident.cpp stager.cpp
          kernels/bytewise.cpp kernels/simd_kernel.cpp
  CUDA_SOURCES kernels/cuda_kernel.cu
  OPENCL_SOURCES kernels/opencl_kernel.cpp
  LIBRARIES hwy::hwy)
# Highway includes this file once for each instruction set.
set_source_files_properties(kernels/simd_kernel.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(plait-wc-lib PUBLIC ${PROJECT_SOURCE_DIR}/apps
                                        PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# The OpenCL program as one string literal.
file(READ kernels/opencl_kernel.cl source)
foreach(header grid.h tally.h planes.h rules.h run.h device.h)
  file(READ kernels/${header} text)
  string(REPLACE "#include \"${header}\"" "${text}" source "${source}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${header})
endforeach()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/opencl_kernel.cl)
file(CONFIGURE OUTPUT wc_opencl_source.inc CONTENT "R\"source(@source@)source\"\n" @ONLY)

plait_add(EXECUTABLE plait-wc
  SOURCES command/arguments.cpp command/batch.cpp command/files.cpp command/gnu_parser.cpp
          command/main.cpp command/names.cpp command/quoting.cpp command/table.cpp
  LIBRARIES plait-wc-lib plait-tool)
plait_link_for_a_quick_start(plait-wc)
plait_install_tool(plait-wc)

if(TARGET plait-app-testing)
  plait_add_tool_test(plait-wc LIBRARIES plait-wc-lib
    SOURCES tests/command_test.cpp tests/counter_test.cpp tests/gnu_test.cpp
            tests/kernel_test.cpp tests/locale_test.cpp tests/reference.cpp)
endif()
