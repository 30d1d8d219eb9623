foreach(way find_package pkg_config)
  add_test(NAME Install.ServesAProgramThrough_${way}
    COMMAND ${CMAKE_COMMAND} -DWAY=${way} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${way}
            -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DCONFIG=$<CONFIG>
            -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -DCXX=${CMAKE_CXX_COMPILER}
            -DMPIEXEC=$<$<BOOL:${PLAIT_HAS_MPI}>:${MPIEXEC_EXECUTABLE}>
            -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/install_test.cmake)
  set_tests_properties(Install.ServesAProgramThrough_${way}
    PROPERTIES LABELS slow-build RESOURCE_LOCK install_manifest TIMEOUT 300)
endforeach()
