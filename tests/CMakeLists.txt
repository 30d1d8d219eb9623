find_package(GTest REQUIRED)
include(GoogleTest)

plait_add(LIBRARY plait-test-support
  SOURCES
    property/bursts.cpp
    property/choices.cpp
    property/family.cpp
    property/loop.cpp
    property/program.cpp
    property/seeds.cpp
    property/trial.cpp
    support/checks.cpp
    support/main.cpp
    support/own_kernels.cpp
    support/process.cpp
    support/sim_backend.cpp
    support/testbed.cpp
  LIBRARIES GTest::gtest
  CUDA_SOURCES support/cuda_kernels.cu
  OPENCL_SOURCES support/opencl_kernels.cpp)
# Some tests have another main.
set_source_files_properties(support/main.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(plait-test-support PUBLIC . ${PROJECT_SOURCE_DIR}/src)
# The support code is optimised a little, so that tiny tasks are tiny. The tests are long and run
# once, so optimising them would take more time than it saves.
target_compile_options(plait-test-support
  PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>
  INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-O0>)

function(plait_add_tests name)
  plait_add(EXECUTABLE ${name} ${ARGN})
  target_link_libraries(${name} PRIVATE plait-test-support)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
                       PROPERTIES TIMEOUT 300)
endfunction()

plait_add_tests(plait-tests SOURCES
  api/arguments_test.cpp
  api/config_test.cpp
  api/data_test.cpp
  api/failure_test.cpp
  api/lifetime_test.cpp
  api/lineup_test.cpp
  api/misuse_test.cpp
  api/model_file_test.cpp
  api/options_test.cpp
  api/ordering_test.cpp
  api/range_test.cpp
  api/recording_test.cpp
  api/resources_test.cpp
  api/spill_test.cpp
  api/waiting_test.cpp
  api/workers_test.cpp
  device/device_test.cpp
  device/layout_test.cpp
  device/parts_test.cpp
  device/placement_test.cpp
  device/replay_test.cpp
  device/sim_test.cpp
  device/streams_test.cpp
  device/turns_test.cpp
  property/property_test.cpp)
target_compile_definitions(plait-tests PRIVATE "SAMPLES=\"${CMAKE_CURRENT_SOURCE_DIR}/api\"")

# Apart, so that the other tests need not load cuBLAS and cuSOLVER.
if(PLAIT_HAS_CUDA)
  plait_add_tests(plait-cuda-tests
    SOURCES device/cuda_test.cpp
    LIBRARIES CUDA::cublas CUDA::cusolver)
endif()

# Apart, since it replaces operator new.
plait_add_tests(plait-fault-tests SOURCES faults/allocator.cpp faults/faults_test.cpp)

add_subdirectory(check)
add_subdirectory(docs)
add_subdirectory(fuzz)
add_subdirectory(habits)
add_subdirectory(layouts)
plait_add_tests(plait-source-tests
  SOURCES source/source_test.cpp
  CUDA_SOURCES source/toolkit_test.cpp source/per_index.cu
  OPENCL_SOURCES opencl/opencl_test.cpp)

add_subdirectory(model)
add_subdirectory(mpi)
add_subdirectory(must_not_compile)
add_subdirectory(soak)
