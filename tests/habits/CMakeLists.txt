# How HPC programs are often built and run.
plait_add_tests(plait-habit-tests SOURCES habits_test.cpp)
add_library(plait-test-plugin MODULE plugin.cpp)
target_link_libraries(plait-test-plugin PRIVATE plait::plait)
plait_set_options(plait-test-plugin)
add_dependencies(plait-habit-tests plait-test-plugin)
target_compile_definitions(plait-habit-tests PRIVATE "PLUGIN=\"$<TARGET_FILE:plait-test-plugin>\"")

set(compile ${CMAKE_CXX_COMPILER} -I${PROJECT_SOURCE_DIR}/include -I${PROJECT_BINARY_DIR}/include)
set(readme ${PROJECT_SOURCE_DIR}/examples/readme.cpp)

add_library(plait-macro-test OBJECT macros.cpp)
target_link_libraries(plait-macro-test PRIVATE plait::mpi)
target_include_directories(plait-macro-test SYSTEM PRIVATE ${PLAIT_OPENCL_INCLUDE_DIRS})
plait_set_options(plait-macro-test)

function(plait_must_not_build case message)
  add_test(NAME Habits.${case} COMMAND ${compile} ${ARGN} ${readme} $<TARGET_FILE:plait> -o ${case})
  set_tests_properties(Habits.${case} PROPERTIES PASS_REGULAR_EXPRESSION "${message}"
                                                 LABELS slow-build TIMEOUT 120)
endfunction()
plait_must_not_build(AnOldStandardIsNamed "plait: compile with -std=c\\+\\+20" -std=c++17
                     -Wfatal-errors)
if(NOT CMAKE_CXX_FLAGS MATCHES "_GLIBCXX_|libc\\+\\+")
  plait_must_not_build(DebugContainersFailToLink "built_with_GLIBCXX_DEBUG" -std=c++20
                       -D_GLIBCXX_DEBUG)
  plait_must_not_build(OldStringsFailToLink "built_with_GLIBCXX_USE_CXX11_ABI_0" -std=c++20
                       -D_GLIBCXX_USE_CXX11_ABI=0)
endif()

find_package(OpenMP QUIET COMPONENTS CXX)
if(OpenMP_CXX_FOUND)
  plait_add(EXECUTABLE plait-openmp-tests SOURCES openmp_test.cpp
            LIBRARIES plait-test-support OpenMP::OpenMP_CXX)
  add_test(NAME Habits.OpenMpBinding COMMAND plait-openmp-tests)
  set_tests_properties(Habits.OpenMpBinding PROPERTIES
    ENVIRONMENT "OMP_PROC_BIND=close;OMP_PLACES=threads" SKIP_REGULAR_EXPRESSION SKIPPED)
endif()
