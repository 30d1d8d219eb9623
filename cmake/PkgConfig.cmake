# Installs plait.pc and plait-mpi.pc, whose flags both the C++ compiler and nvcc take. The StarPU
# layer's files share the pc_ variables.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
if(PLAIT_HAS_CUDA)
  get_target_property(cudart CUDA::cudart_static IMPORTED_LOCATION)
  file(REAL_PATH ${cudart} cudart)
  file(REAL_PATH ${cuda_prefix} toolkit)
  cmake_path(GET cudart PARENT_PATH cudart_dir)
  cmake_path(RELATIVE_PATH cudart_dir BASE_DIRECTORY ${toolkit})
  # Another machine's toolkit may have NVIDIA's usual layout, whatever this one has.
  set(pc_cuda_dirs ${cudart_dir} lib64)
  list(REMOVE_DUPLICATES pc_cuda_dirs)
  list(TRANSFORM pc_cuda_dirs PREPEND "\${cudadir}/")
  list(TRANSFORM pc_cuda_dirs PREPEND -L OUTPUT_VARIABLE folders)
  # An empty archive lets the programs that name no CUDA link without a toolkit. Through -Xlinker
  # its folder comes after all of the compiler's own, so it hides no real one.
  set(no_toolkit plait/no-toolkit)
  file(CONFIGURE OUTPUT package/libcudart_static.a CONTENT "!<arch>\n")
  install(FILES ${PROJECT_BINARY_DIR}/package/libcudart_static.a
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/${no_toolkit})
  string(JOIN " " pc_cuda_libs ${folders}
         "-Xlinker --library-path=\${libdir}/${no_toolkit} -lcudart_static -lrt")
endif()
configure_file(cmake/plait.pc.in package/plait.pc @ONLY)

if(PLAIT_HAS_MPI)
  list(TRANSFORM MPI_CXX_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE includes)
  list(TRANSFORM MPI_CXX_COMPILE_DEFINITIONS PREPEND -D OUTPUT_VARIABLE definitions)
  string(JOIN " " pc_mpi_cflags ${includes} ${definitions})
  # By folder and name, so that the same MPI is found in another place too. Plait needs no C++
  # bindings, which newer releases lack.
  set(libraries ${MPI_CXX_LIBRARIES})
  list(FILTER libraries EXCLUDE REGEX "cxx\\.(so|a)$")
  list(TRANSFORM libraries REPLACE "^(.*)/lib([^/]*)\\.(so|a)$" "-L\\1 -l\\2")
  string(JOIN " " pc_mpi_libs ${MPI_CXX_LINK_FLAGS} ${libraries})
endif()
configure_file(cmake/plait-mpi.pc.in package/plait-mpi.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/plait.pc ${PROJECT_BINARY_DIR}/package/plait-mpi.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
