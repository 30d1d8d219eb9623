# In a build with MPI too, the linker takes this program's transport in place of the library's,
# as long as that is an object file of its own.
plait_add_tests(plait-without-mpi-tests
  SOURCES without_mpi_test.cpp ${PROJECT_SOURCE_DIR}/src/mpi/absent.cpp
  LIBRARIES plait::mpi)
set_source_files_properties(${PROJECT_SOURCE_DIR}/src/mpi/absent.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

plait_add(LIBRARY plait-cluster-test-support
  SOURCES cluster_program.cpp LIBRARIES plait::mpi plait-test-support)
# Its users have another main.
set_source_files_properties(../support/main.cpp TARGET_DIRECTORY plait-test-support
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(NOT PLAIT_HAS_MPI)
  return()
endif()

# Starting ranks takes long, so each launch runs many tests.
plait_add(EXECUTABLE plait-mpi-tests
  SOURCES
    checking_test.cpp
    disagreement_test.cpp
    failures_test.cpp
    main.cpp
    owners_test.cpp
    property_test.cpp
    ranks.cpp
    resources_test.cpp
    transfers_test.cpp
  LIBRARIES plait-cluster-test-support)
set(program $<TARGET_FILE:plait-mpi-tests>)

set(random --gtest_filter=RandomClusterPrograms.*)
add_test(NAME Cluster.RandomProgramsWithoutALauncher COMMAND ${program} ${random})
plait_add_mpi_test(Cluster.RandomProgramsOn2FunnelledRanks 2 ${program} ${random} --thread-level=1)
plait_add_mpi_test(Cluster.RandomProgramsOn3SerialisedRanks 3 ${program} ${random} --thread-level=2)
plait_add_mpi_test(Cluster.RandomProgramsOn4Ranks 4 ${program} ${random})
plait_add_mpi_test(Cluster.Behaviours 4 ${program} --gtest_filter=-Random*:Disagreement*)
plait_add_mpi_test(Cluster.Disagreements 4 ${program} --gtest_filter=Disagreement* --thread-level=3)

plait_add(EXECUTABLE plait-mpi-job SOURCES job.cpp LIBRARIES plait::mpi)
target_compile_options(plait-mpi-job PRIVATE -O0)
set(job $<TARGET_FILE:plait-mpi-job>)
plait_add_mpi_test(Cluster.OutlivesTheProgramsFinalize 2 ${job} finalise)
plait_add_mpi_test(Cluster.FinalisesAfterAGlobalRuntime 2 ${job} global)
plait_add_mpi_test(Cluster.KeepsToTheOnlyThreadThatMpiAllows 2 ${job} single)

function(plait_add_lost_rank name how text)
  add_test(NAME Cluster.EndsWithAnErrorIfARank${name}
    COMMAND ${CMAKE_COMMAND} "-DTEXT=${text}"
            "-DCOMMAND=${MPIEXEC_EXECUTABLE};${MPIEXEC_NUMPROC_FLAG};2;${job};${how}"
            -P ${CMAKE_CURRENT_SOURCE_DIR}/must_fail.cmake)
  set_tests_properties(Cluster.EndsWithAnErrorIfARank${name} PROPERTIES TIMEOUT 300 LABELS mpi)
endfunction()
plait_add_lost_rank(ReturnsEarly return "one ended early")
plait_add_lost_rank(Exits exit "exited before its runtime ended")
plait_add_lost_rank(ExitsInATask task "exited before its runtime ended")
plait_add_lost_rank(Aborts abort "rank 1 ends")
plait_add_lost_rank(IsKilled kill "rank 1 ends")
plait_add_lost_rank(LeavesAnExceptionUncaught throw "nobody catches this")
