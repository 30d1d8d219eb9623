set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(manual ${PROJECT_SOURCE_DIR}/docs)

# None of this depends on the build, so the sanitizers have nothing to add.
if(PLAIT_SANITIZE)
  return()
endif()

add_test(NAME Manual.HasNoBrokenLink COMMAND ${here}/links.sh ${PROJECT_SOURCE_DIR})
add_test(NAME Manual.ListsEveryPublicName COMMAND ${here}/reference.sh ${PROJECT_SOURCE_DIR})
add_test(NAME Manual.QuotesTheReadmeExample
         COMMAND ${here}/quotes.sh ${PROJECT_SOURCE_DIR}/README.md cpp
                 ${PROJECT_SOURCE_DIR}/examples/readme.cpp)
file(GLOB sources CONFIGURE_DEPENDS ${manual}/tutorial/*)
add_test(NAME Manual.QuotesTheTutorialsSources
         COMMAND ${here}/quotes.sh ${manual}/tutorial.md "cpp|cmake" ${sources})

# The tutorial's own CMakeLists.txt builds it, and finds this build as if it were installed.
set(plait_DIR ${CMAKE_CURRENT_BINARY_DIR}/package)
file(CONFIGURE OUTPUT ${plait_DIR}/plait-config.cmake CONTENT "set(plait_HAS_CUDA ${PLAIT_HAS_CUDA})")
file(COPY ${PROJECT_BINARY_DIR}/package/plait-config-version.cmake DESTINATION ${plait_DIR})
add_subdirectory(${manual}/tutorial tutorial)
get_property(programs DIRECTORY ${manual}/tutorial PROPERTY BUILDSYSTEM_TARGETS)
foreach(program IN LISTS programs)
  plait_set_options(${program})
  target_compile_options(${program} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O0>)
endforeach()

# Each command that the page shows with its output is a test.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${manual}/tutorial.md)
file(STRINGS ${manual}/tutorial.md prompts REGEX "^\\$ ")
foreach(prompt IN LISTS prompts)
  if((prompt MATCHES mpirun AND NOT PLAIT_HAS_MPI) OR
     (prompt MATCHES plait-trace AND NOT TARGET plait-trace))
    continue()
  endif()
  string(REGEX MATCHALL "mpirun|PLAIT_[A-Z_]+|heat-[a-z]+" words "${prompt}")
  list(JOIN words . name)
  add_test(NAME Tutorial.${name}
           COMMAND ${here}/session.sh ${manual}/tutorial.md "${prompt}" $<TARGET_FILE_DIR:heat-first>)
  set_tests_properties(Tutorial.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
