# The warnings and sanitizers that all of the project's own code is built with.
function(plait_set_options target)
  set(warnings -Wall -Wextra -Wpedantic -Wshadow)
  set(cuda_warnings -Xcompiler=-Wall,-Wextra)
  if(PLAIT_UNITY)
    # These two would take one file's names for a header's.
    list(APPEND warnings -Wno-shadow $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wshadow=local>
                $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  endif()
  # libstdc++ 12 calls a deprecated function of its own, and newer clangs blame the caller.
  list(APPEND warnings $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
  if(PLAIT_WERROR)
    list(APPEND warnings -Werror)
    list(APPEND cuda_warnings -Werror=all-warnings)
  endif()
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:${warnings}>" $<$<COMPILE_LANGUAGE:CXX>:-Wnon-virtual-dtor>
    "$<$<COMPILE_LANGUAGE:CUDA>:${cuda_warnings}>")
  # A task remembers the file that submitted it, which must not tell where Plait was built.
  target_compile_options(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:C,CXX>:-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=>")
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF CUDA_STANDARD 20)
  if(PLAIT_FUZZ)
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
  if(PLAIT_SANITIZE)
    target_compile_options(${target} PRIVATE
      "$<$<COMPILE_LANGUAGE:C,CXX>:-fsanitize=${PLAIT_SANITIZE};-fno-sanitize-recover=all>")
    target_link_options(${target} PUBLIC -fsanitize=${PLAIT_SANITIZE})
  endif()
endfunction()

# plait_add(EXECUTABLE|LIBRARY name SOURCES ... [LIBRARIES ...]
#           [CUDA_SOURCES ...] [CUDA_LIBRARIES ...] [OPENCL_SOURCES ...])
# A target that uses Plait. The CUDA and OpenCL lists count only in a build with that back end.
function(plait_add kind name)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" ""
                        "SOURCES;LIBRARIES;CUDA_SOURCES;CUDA_LIBRARIES;OPENCL_SOURCES")
  if(PLAIT_HAS_CUDA)
    list(APPEND arg_SOURCES ${arg_CUDA_SOURCES})
    list(APPEND arg_LIBRARIES ${arg_CUDA_LIBRARIES})
  endif()
  if(kind STREQUAL "EXECUTABLE")
    add_executable(${name} ${arg_SOURCES})
  else()
    add_library(${name} STATIC ${arg_SOURCES})
  endif()
  target_link_libraries(${name} PUBLIC plait::plait ${arg_LIBRARIES})
  if(PLAIT_HAS_OPENCL AND arg_OPENCL_SOURCES)
    target_sources(${name} PRIVATE ${arg_OPENCL_SOURCES})
    target_include_directories(${name} SYSTEM PRIVATE ${PLAIT_OPENCL_INCLUDE_DIRS})
    target_link_libraries(${name} PUBLIC ${PLAIT_OPENCL_LINK})
  endif()
  plait_set_options(${name})
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    # A false alarm in fmt 9's formatting of floating-point numbers.
    target_compile_options(${name} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wno-array-bounds>)
  endif()
endfunction()
