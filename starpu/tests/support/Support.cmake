# starpu_add_tests(name SOURCES ... [PLAIT_SOURCES ...] [LIBRARIES ...])
# One executable of cases written with check.h, against Plait's StarPU layer. If the system has a
# StarPU, SOURCES are built and run against that too, which proves the tests.
include(GoogleTest)
find_package(PkgConfig QUIET)
# That library is not built for the sanitizers.
if(PkgConfig_FOUND AND NOT PLAIT_SANITIZE)
  pkg_search_module(SYSTEM_STARPU QUIET IMPORTED_TARGET GLOBAL starpu-1.4 starpu-1.3)
endif()

function(starpu_add_test_support name on_plait library)
  add_library(${name} STATIC ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check.c)
  target_include_directories(${name} PUBLIC ${CMAKE_CURRENT_FUNCTION_LIST_DIR})
  target_compile_definitions(${name} PUBLIC ON_PLAIT=${on_plait} CL_TARGET_OPENCL_VERSION=120)
  target_compile_definitions(${name} PRIVATE _GNU_SOURCE)
  target_compile_options(${name} PUBLIC $<$<COMPILE_LANGUAGE:C,CXX>:-O0>)
  target_link_libraries(${name} PUBLIC ${library} m)
  plait_set_options(${name})
endfunction()

starpu_add_test_support(starpu-test-support 1 plait-starpu)
if(SYSTEM_STARPU_FOUND)
  starpu_add_test_support(system-starpu-test-support 0 PkgConfig::SYSTEM_STARPU)
endif()

function(starpu_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PLAIT_SOURCES;LIBRARIES")
  set(discovery DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
  add_executable(${name} ${arg_SOURCES} ${arg_PLAIT_SOURCES})
  target_link_libraries(${name} PRIVATE starpu-test-support ${arg_LIBRARIES})
  plait_set_options(${name})
  gtest_discover_tests(${name} TEST_PREFIX StarPU. ${discovery})
  if(TARGET system-starpu-test-support AND arg_SOURCES)
    add_executable(system-${name} ${arg_SOURCES})
    target_link_libraries(system-${name} PRIVATE system-starpu-test-support ${arg_LIBRARIES})
    target_compile_options(system-${name} PRIVATE -Wno-deprecated-declarations)
    set_target_properties(system-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
    # One process at a time, since StarPU's calibration files do not bear several writers.
    add_test(NAME SystemStarPU.${name} COMMAND system-${name})
    set_tests_properties(SystemStarPU.${name} PROPERTIES TIMEOUT 900 LABELS system-starpu
      ENVIRONMENT
      "STARPU_HOME=${CMAKE_CURRENT_BINARY_DIR}/${name}-home;STARPU_SILENT=1;STARPU_WORKERS_NOBIND=1")
  endif()
endfunction()
