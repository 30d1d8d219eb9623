# Stops with one sentence where the compiler would give a thousand lines.
if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  message(FATAL_ERROR "Plait needs Linux, and this is ${CMAKE_SYSTEM_NAME}.")
endif()

set(oldest_GNU 12)
set(oldest_Clang 14)
if(CMAKE_CXX_COMPILER_VERSION VERSION_LESS "${oldest_${CMAKE_CXX_COMPILER_ID}}")
  message(FATAL_ERROR
    "Plait needs g++ ${oldest_GNU} or clang ${oldest_Clang}, or later, and ${CMAKE_CXX_COMPILER} is "
    "version ${CMAKE_CXX_COMPILER_VERSION}. Set CXX to a newer one, and use a new build folder.")
endif()
