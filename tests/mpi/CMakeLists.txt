if(NOT PLAIT_HAS_MPI)
  return()
endif()

# Starting ranks takes long, so each launch runs many tests.
plait_add(EXECUTABLE plait-mpi-tests
  SOURCES
    cluster_program.cpp
    main.cpp
    property_test.cpp
  LIBRARIES plait::mpi plait-test-support)
set(program $<TARGET_FILE:plait-mpi-tests>)

set(random --gtest_filter=RandomClusterPrograms.*)
add_test(NAME Cluster.RandomProgramsWithoutALauncher COMMAND ${program} ${random})
plait_add_mpi_test(Cluster.RandomProgramsOn2FunnelledRanks 2 ${program} ${random} --thread-level=1)
plait_add_mpi_test(Cluster.RandomProgramsOn3SerialisedRanks 3 ${program} ${random} --thread-level=2)
plait_add_mpi_test(Cluster.RandomProgramsOn4Ranks 4 ${program} ${random})
