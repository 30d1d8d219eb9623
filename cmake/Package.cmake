# The target `package`: one .deb of all that `install` installs, for the distribution that built it.
set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Plait local build <nobody@plait.invalid>" CACHE STRING
    "The maintainer of the .deb")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "C++20 task runtime for CPUs, GPUs and clusters")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "g++, cmake, pkg-config")
set(CPACK_PROJECT_CONFIG_FILE ${CMAKE_CURRENT_LIST_DIR}/deb/depends.cmake)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/deb/layout.cmake)

set(CPACK_PACKAGE_DESCRIPTION [[
A program submits tasks in sequential order and says how each uses its data.
Plait runs them in parallel and moves the data. The result is that of running
the tasks one by one.

This package holds the headers, the static libraries and the manual, with:
 * the files for CMake and pkg-config]])
function(plait_describe condition line)
  if(${condition})
    set(CPACK_PACKAGE_DESCRIPTION "${CPACK_PACKAGE_DESCRIPTION}\n * ${line}" PARENT_SCOPE)
  endif()
endfunction()
plait_describe(PLAIT_APPS "the command-line tools")
plait_describe(PLAIT_STARPU "the C API of StarPU, under /usr/lib/plait/starpu")
plait_describe(PLAIT_HAS_MPI "clusters on MPI")
plait_describe(PLAIT_HAS_OPENCL "the OpenCL back end")
plait_describe(PLAIT_HAS_CUDA
               "the CUDA back end, whose users link with CUDA ${CUDAToolkit_VERSION_MAJOR}")

# Files of other packages that a program needs to build against this one.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=libstdc++.a
                OUTPUT_VARIABLE CPACK_PLAIT_NEEDED_FILES OUTPUT_STRIP_TRAILING_WHITESPACE)
if(PLAIT_HAS_MPI)
  list(APPEND CPACK_PLAIT_NEEDED_FILES ${MPI_CXX_HEADER_DIR}/mpi.h)
endif()
if(PLAIT_STARPU AND HWLOC_FOUND)
  list(APPEND CPACK_PLAIT_NEEDED_FILES ${HWLOC_INCLUDEDIR}/hwloc.h)
endif()
if(PLAIT_HAS_OPENCL)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS opencl-icd)
  if(PLAIT_STARPU)
    list(APPEND CPACK_PLAIT_NEEDED_FILES ${OpenCL_LIBRARY})
  endif()
endif()

include(CPack)
