starpu_add_tests(starpu-data-tests
  SOURCES acquire.c filters.c handles.c interfaces.c kernels.c modes.c
  PLAIT_SOURCES copies.c memory.c random.c shapes.c
  LIBRARIES ${PLAIT_OPENCL_LINK})
foreach(target starpu-data-tests system-starpu-data-tests)
  if(PLAIT_HAS_OPENCL AND TARGET ${target})
    target_compile_definitions(${target} PRIVATE WITH_OPENCL)
  endif()
endforeach()
