starpu_add_tests(starpu-data-tests
  SOURCES acquire.c filters.c handles.c interfaces.c kernels.c modes.c
  PLAIT_SOURCES copies.c memory.c random.c shapes.c)
if(PLAIT_HAS_CUDA)
  foreach(family Copies Multiformat OwnInterface RandomPrograms Shapes)
    add_test(NAME StarPU.OnCuda.${family} COMMAND starpu-data-tests ${family})
    set_tests_properties(StarPU.OnCuda.${family} PROPERTIES TIMEOUT 300
                         ENVIRONMENT PLAIT_TEST_ON_CUDA=1 SKIP_REGULAR_EXPRESSION SKIPPED)
  endforeach()
endif()
