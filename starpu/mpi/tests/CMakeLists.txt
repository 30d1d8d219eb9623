set(shared_sources ranks.c interfaces.c messages.c tasks.c)
add_executable(starpu-mpi-tests ${shared_sources} alone.c random.c)
target_link_libraries(starpu-mpi-tests PRIVATE starpu-test-support plait-starpumpi)
plait_set_options(starpu-mpi-tests)
set_target_properties(starpu-mpi-tests PROPERTIES UNITY_BUILD OFF)
set(program $<TARGET_FILE:starpu-mpi-tests>)

add_test(NAME StarPU.Mpi.Alone COMMAND ${program} Alone.)
set_tests_properties(StarPU.Mpi.Alone PROPERTIES
                     TIMEOUT 300 LABELS mpi ENVIRONMENT OMPI_MCA_ess_singleton_isolated=1)
plait_add_mpi_test(StarPU.Mpi.On4Ranks 4 ${program} Ranks.)
plait_add_mpi_test(StarPU.Mpi.EndsWithAMessageWhereItWouldHang 2 ${program} Pair.)
set_tests_properties(StarPU.Mpi.EndsWithAMessageWhereItWouldHang PROPERTIES
                     PASS_REGULAR_EXPRESSION "without posting the other end")

set(test StarPU.Install.ServesMpiThroughPkgConfig)
add_test(NAME ${test}
  COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/prefix
          -DCC=${CMAKE_C_COMPILER} -DCXX=${CMAKE_CXX_COMPILER}
          -DPACKAGE=starpumpi-1.4 -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/installed.c
          -P ${PROJECT_SOURCE_DIR}/starpu/tests/tasks/install_test.cmake)
set_tests_properties(${test} PROPERTIES LABELS slow-build RESOURCE_LOCK install_manifest TIMEOUT 300
                     ENVIRONMENT OMPI_MCA_ess_singleton_isolated=1)

# CTest leaves this one out, since StarPU-MPI 1.3 now and then hangs on a busy machine. Build it, and
# run `mpiexec -n 3 system-starpu-mpi-tests`.
if(TARGET system-starpu-test-support)
  pkg_search_module(SYSTEM_STARPU_MPI QUIET IMPORTED_TARGET starpumpi-1.4 starpumpi-1.3)
endif()
if(SYSTEM_STARPU_MPI_FOUND)
  add_executable(system-starpu-mpi-tests EXCLUDE_FROM_ALL ${shared_sources})
  target_link_libraries(system-starpu-mpi-tests
    PRIVATE system-starpu-test-support PkgConfig::SYSTEM_STARPU_MPI MPI::MPI_CXX)
  set_target_properties(system-starpu-mpi-tests PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)
endif()
