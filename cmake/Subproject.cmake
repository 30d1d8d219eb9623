# Under FetchContent or add_subdirectory, the parent gets what find_package would give it.
foreach(feature CUDA OPENCL MPI)
  set(plait_HAS_${feature} ${PLAIT_HAS_${feature}} PARENT_SCOPE)
endforeach()
foreach(variable CMAKE_CUDA_COMPILER CMAKE_CUDA20_STANDARD_COMPILE_OPTION
                 CMAKE_CUDA20_EXTENSION_COMPILE_OPTION)
  if(DEFINED ${variable})
    set(${variable} "${${variable}}" PARENT_SCOPE)
  endif()
endforeach()

# The parent builds only the targets that it links or names, and installs none.
if(NOT PLAIT_INSTALL)
  set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# project() gives Plait's version to a parent that has none.
if(parent_version STREQUAL "")
  foreach(part "" _MAJOR _MINOR _PATCH _TWEAK)
    unset(CMAKE_PROJECT_VERSION${part} CACHE)
  endforeach()
endif()
