# It compiles the runtime's sources on primitives of its own, so it must not link the library.
# Its threads are coroutines, which leaves a sanitizer nothing to see.
if(NOT PLAIT_SANITIZE)
  add_executable(plait-model-tests explorer.cpp lineup_test.cpp queue_test.cpp sleep_test.cpp)
  target_include_directories(plait-model-tests PRIVATE . .. ${PROJECT_SOURCE_DIR}/src
                             $<TARGET_PROPERTY:plait,INTERFACE_INCLUDE_DIRECTORIES>)
  target_compile_features(plait-model-tests PRIVATE cxx_std_20)
  target_link_libraries(plait-model-tests PRIVATE GTest::gtest_main)
  plait_set_options(plait-model-tests)
  gtest_discover_tests(plait-model-tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endif()
