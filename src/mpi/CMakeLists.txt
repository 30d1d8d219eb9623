# A library of its own, so that only the programs that name it need MPI to start.
add_library(plait-mpi STATIC
  audit.cpp
  channel.cpp
  clocks.cpp
  cluster.cpp
  communicator.cpp
  courier.cpp
  ownership.cpp
  payload.cpp
  planner.cpp
  post.cpp
  reach.cpp
  reductions.cpp
  stalls.cpp
  ballots.cpp)
add_library(plait::mpi ALIAS plait-mpi)
plait_set_options(plait-mpi)
set_target_properties(plait-mpi PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME mpi)
target_compile_options(plait-mpi PRIVATE $<TARGET_PROPERTY:plait,COMPILE_OPTIONS>)
target_include_directories(plait-mpi PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(plait-mpi PUBLIC plait)
if(PLAIT_HAS_MPI)
  target_sources(plait-mpi PRIVATE library.cpp mpi_wire.cpp)
  set_source_files_properties(library.cpp mpi_wire.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  target_link_libraries(plait-mpi PUBLIC MPI::MPI_CXX)
else()
  target_sources(plait-mpi PRIVATE absent.cpp)
  set_source_files_properties(absent.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()
