# Installs the library, its headers and the two ways to find them. Each tool installs itself.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/plait)

install(TARGETS plait EXPORT plait-targets)
install(TARGETS plait-mpi EXPORT plait-mpi-targets)
install(DIRECTORY include/plait ${PROJECT_BINARY_DIR}/include/plait TYPE INCLUDE)

install(EXPORT plait-targets NAMESPACE plait:: DESTINATION ${package_dir})
install(EXPORT plait-mpi-targets NAMESPACE plait:: DESTINATION ${package_dir})
configure_file(cmake/plait-config.cmake.in package/plait-config.cmake @ONLY)
write_basic_package_version_file(package/plait-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/plait-config.cmake
              ${PROJECT_BINARY_DIR}/package/plait-config-version.cmake
        DESTINATION ${package_dir})

file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_libs "-pthread")
if(PLAIT_HAS_CUDA)
  get_target_property(cudart CUDA::cudart_static IMPORTED_LOCATION)
  cmake_path(GET cudart PARENT_PATH cudart_dir)
  set(pc_libs "-L${cudart_dir} -lcudart_static -ldl -lrt ${pc_libs}")
endif()
if(PLAIT_HAS_OPENCL)
  set(pc_libs "${PLAIT_OPENCL_LINK} ${pc_libs}")
endif()
configure_file(cmake/plait.pc.in package/plait.pc @ONLY)
if(PLAIT_HAS_MPI)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  list(TRANSFORM MPI_CXX_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
  string(JOIN " " pc_mpi_cflags ${includes} ${definitions})
  string(JOIN " " pc_mpi_libs ${MPI_CXX_LINK_FLAGS} ${MPI_CXX_LIBRARIES})
endif()
configure_file(cmake/plait-mpi.pc.in package/plait-mpi.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/plait.pc ${PROJECT_BINARY_DIR}/package/plait-mpi.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PLAIT_TESTS)
  add_subdirectory(cmake/tests)
endif()
