# Sets PLAIT_HAS_OPENCL, and what the back end compiles and links with.
set(PLAIT_HAS_OPENCL OFF)
if(PLAIT_OPENCL)
  find_package(OpenCL 1.2 QUIET)
  find_path(PLAIT_OPENCL_BINDINGS_DIR CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
  if(OpenCL_FOUND AND PLAIT_OPENCL_BINDINGS_DIR)
    set(PLAIT_HAS_OPENCL ON)
    set(PLAIT_OPENCL_INCLUDE_DIRS ${OpenCL_INCLUDE_DIRS} ${PLAIT_OPENCL_BINDINGS_DIR})
    # Whatever the linker's default, only a program that calls OpenCL itself needs the loader.
    set(PLAIT_OPENCL_LINK "-Wl,--push-state,--as-needed,${OpenCL_LIBRARY},--pop-state")
  else()
    message(STATUS "Plait: building without OpenCL, which needs the loader and the C++ bindings")
  endif()
endif()

if(PLAIT_TESTS)
  configure_file(${PROJECT_SOURCE_DIR}/tests/opencl/environment.cmake.in opencl-environment.cmake
                 @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
               ${PROJECT_BINARY_DIR}/opencl-environment.cmake)
endif()
