function(plait_add_install_test name script)
  add_test(NAME Install.${name}
    COMMAND ${CMAKE_COMMAND} -DSCRATCH=${CMAKE_CURRENT_BINARY_DIR}/${script}
            -DSOURCE=${PROJECT_SOURCE_DIR} -DBUILD=${PROJECT_BINARY_DIR} -DCONFIG=$<CONFIG>
            -DHAS_CUDA=${PLAIT_HAS_CUDA}
            -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -DCXX=${CMAKE_CXX_COMPILER}
            -DMPIEXEC=$<$<BOOL:${PLAIT_HAS_MPI}>:${MPIEXEC_EXECUTABLE}>
            -DGENERATOR=${CMAKE_GENERATOR} -P ${CMAKE_CURRENT_SOURCE_DIR}/${script}.cmake)
  set_tests_properties(Install.${name} PROPERTIES LABELS slow-build TIMEOUT 1200
                       SKIP_REGULAR_EXPRESSION "-- Skipped, " ${ARGN})
endfunction()

plait_add_install_test(AMovedTreeServesFindPackage moved_tree RESOURCE_LOCK install_manifest)
plait_add_install_test(TheDebServesPkgConfig deb RESOURCE_LOCK install_manifest)
plait_add_install_test(FetchContentLeavesTheParentAlone fetch_content)
