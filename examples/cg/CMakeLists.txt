plait_add(LIBRARY cg-reader SOURCES assemble.cpp matrix_market.cpp LIBRARIES example-common)
plait_add(EXECUTABLE cg SOURCES main.cpp solve.cpp CUDA_SOURCES kernels.cu LIBRARIES cg-reader)
if(NOT PLAIT_TESTS)
  return()
endif()

set(samples ${CMAKE_CURRENT_SOURCE_DIR}/tests)
plait_test_example(cg poisson --side 40 --blocks 7)
plait_test_example(cg one_block --side 40 --blocks 1 --batch 3)
plait_test_example(cg empty_blocks ${samples}/springs.mtx --blocks 8)
plait_test_example(cg zero_residual ${samples}/identity.mtx)

# Passes if cg prints the complaint.
function(plait_test_cg_refusal case complaint)
  add_test(NAME example.cg.${case} COMMAND cg ${ARGN})
  set_tests_properties(example.cg.${case} PROPERTIES
    PASS_REGULAR_EXPRESSION "${complaint}" ENVIRONMENT PLAIT_MAX_DEVICES=0)
endfunction()
plait_test_cg_refusal(indefinite "indefinite.mtx: .* not positive definite" ${samples}/indefinite.mtx)
plait_test_cg_refusal(too_few_iterations "no convergence in 5 " --side 20 --max-iterations 5)
plait_test_cg_refusal(missing_file "missing.mtx: No such file" missing.mtx)
plait_test_cg_refusal(two_files "one file at most" a.mtx b.mtx)
add_test(NAME example.cg.empty_name COMMAND cg "")
set_tests_properties(example.cg.empty_name PROPERTIES PASS_REGULAR_EXPRESSION "name is empty")

find_package(GTest REQUIRED)
plait_add(EXECUTABLE cg-reader-tests SOURCES tests/reader_test.cpp LIBRARIES cg-reader GTest::gtest_main)
target_compile_options(cg-reader-tests PRIVATE -O0)
add_test(NAME example.cg.reader COMMAND cg-reader-tests)
