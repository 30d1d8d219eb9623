# libstarpumpi-1.4.so: StarPU-MPI's C API, with Plait's transport inside. The core is libstarpu's.
add_library(plait-starpumpi SHARED
  src/cache.cpp
  src/callbacks.cpp
  src/codec.cpp
  src/collectives.cpp
  src/datatypes.cpp
  src/groups.cpp
  src/hints.cpp
  src/init.cpp
  src/insert.cpp
  src/message.cpp
  src/point_to_point.cpp
  src/policies.cpp
  src/record.cpp
  src/reductions.cpp
  src/session.cpp
  src/tags.cpp
  src/thread_level.cpp
  src/traffic.cpp)
add_library(plait::starpumpi ALIAS plait-starpumpi)
plait_set_options(plait-starpumpi)
set_target_properties(plait-starpumpi PROPERTIES OUTPUT_NAME starpumpi-1.4 INSTALL_RPATH $ORIGIN
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/../lib)
target_include_directories(plait-starpumpi
  PUBLIC include
  PRIVATE $<TARGET_PROPERTY:plait-starpu,INCLUDE_DIRECTORIES>)
target_compile_features(plait-starpumpi PRIVATE cxx_std_20)
target_compile_options(plait-starpumpi PRIVATE -fno-semantic-interposition)
target_link_options(plait-starpumpi PRIVATE LINKER:-Bsymbolic-functions)
target_link_libraries(plait-starpumpi PUBLIC plait-starpu MPI::MPI_CXX)
# By its file, because the target would bring a second copy of the core.
target_link_libraries(plait-starpumpi PRIVATE $<TARGET_FILE:plait-mpi>)
add_dependencies(plait-starpumpi plait-mpi)

install(TARGETS plait-starpumpi DESTINATION ${starpu_prefix}/lib COMPONENT starpu)
install(DIRECTORY include/ DESTINATION ${starpu_prefix}/include/starpu/1.4 COMPONENT starpu)
foreach(name starpumpi-1.4 libstarpumpi)
  configure_file(starpumpi.pc.in package/${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/package/${name}.pc
          DESTINATION ${starpu_prefix}/lib/pkgconfig COMPONENT starpu)
endforeach()

if(PLAIT_TESTS)
  add_subdirectory(tests)
endif()
