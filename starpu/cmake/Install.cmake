# Installs under a prefix of its own, so as never to shadow a real StarPU.
set(starpu_prefix lib/plait/starpu)
install(TARGETS plait-starpu DESTINATION ${starpu_prefix}/lib COMPONENT starpu)
install(DIRECTORY include/ ${CMAKE_CURRENT_BINARY_DIR}/include/
        DESTINATION ${starpu_prefix}/include/starpu/1.4 COMPONENT starpu)

# Programs call CUDA and OpenCL from their codelets, and expect StarPU's flags to cover that.
set(pc_cflags "")
set(pc_libs "-pthread -lm")
if(PLAIT_HAS_CUDA)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -isystem OUTPUT_VARIABLE pc_cflags)
  list(JOIN pc_cflags " " pc_cflags)
  string(APPEND pc_libs " -L${CUDAToolkit_LIBRARY_DIR} -Wl,-rpath,${CUDAToolkit_LIBRARY_DIR}"
                        " -Wl,--push-state,--as-needed -lcudart -lcublas -lcublasLt"
                        " -lcusolver -lcusparse -Wl,--pop-state")
endif()
if(PLAIT_HAS_OPENCL)
  string(APPEND pc_libs " ${PLAIT_OPENCL_LINK}")
endif()
if(HWLOC_FOUND)
  set(pc_requires hwloc)
endif()
foreach(name starpu-1.4 libstarpu)
  configure_file(cmake/starpu.pc.in package/${name}.pc @ONLY)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/package/${name}.pc
          DESTINATION ${starpu_prefix}/lib/pkgconfig COMPONENT starpu)
endforeach()
