# Apart from Plait, so that the figures' page can be made without building that.
add_library(bench-report STATIC row.cpp text.cpp)
target_compile_features(bench-report PUBLIC cxx_std_20)
target_include_directories(bench-report PUBLIC ..)
target_link_libraries(bench-report PRIVATE fmt::fmt-header-only)
plait_set_options(bench-report)

add_executable(bench-rows main.cpp page.cpp)
target_link_libraries(bench-rows PRIVATE bench-report)
plait_set_options(bench-rows)

if(PLAIT_TESTS)
  add_test(NAME bench-rows COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/test.sh $<TARGET_FILE_DIR:bench-rows>)
endif()
