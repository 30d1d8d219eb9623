# Installs the library, its headers, the manual and the two ways to find the library. Each tool
# installs itself.
include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/plait)

install(TARGETS plait EXPORT plait-targets)
install(TARGETS plait-mpi EXPORT plait-mpi-targets)
if(PLAIT_HAS_CUDA)
  # Linked before the library, it takes the back end's place on a machine without the toolkit.
  add_library(plait-no-cuda STATIC src/cuda/absent.cpp)
  plait_set_options(plait-no-cuda)
  set_target_properties(plait-no-cuda PROPERTIES POSITION_INDEPENDENT_CODE ON EXPORT_NAME no-cuda)
  target_include_directories(plait-no-cuda PRIVATE src)
  target_link_libraries(plait-no-cuda PRIVATE plait)
  install(TARGETS plait-no-cuda EXPORT plait-targets)
endif()
install(DIRECTORY include/plait ${PROJECT_BINARY_DIR}/include/plait TYPE INCLUDE)
# The manual's links, and the tutorial's commands, rely on this layout.
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/plait)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/plait)

install(EXPORT plait-targets NAMESPACE plait:: DESTINATION ${package_dir})
install(EXPORT plait-mpi-targets NAMESPACE plait:: DESTINATION ${package_dir})
configure_file(cmake/plait-config.cmake.in package/plait-config.cmake @ONLY)
write_basic_package_version_file(package/plait-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/package/plait-config.cmake
              ${PROJECT_BINARY_DIR}/package/plait-config-version.cmake cmake/plait-nvcc.cmake
        DESTINATION ${package_dir})

include(cmake/PkgConfig.cmake)

if(PLAIT_TESTS)
  add_subdirectory(cmake/tests)
endif()
