function(plait_must_not_compile case message)
  add_test(NAME MustNotCompile.${case}
    COMMAND ${CMAKE_COMMAND} -DCASE=${case} "-DMESSAGE=${message}" -DCOMPILER=${CMAKE_CXX_COMPILER}
            -DCOMPILER_ID=${CMAKE_CXX_COMPILER_ID} -DSOURCE_HEADERS=${PROJECT_SOURCE_DIR}/include
            -DBUILD_HEADERS=${PROJECT_BINARY_DIR}/include
            -P ${CMAKE_CURRENT_SOURCE_DIR}/check.cmake)
  set_tests_properties(MustNotCompile.${case} PROPERTIES LABELS slow-build TIMEOUT 120)
endfunction()

plait_must_not_compile(WritingThroughARead "the kernel's parameters do not fit its accesses: one has")
plait_must_not_compile(AMissingAccess "the kernel's parameters do not fit its accesses: it has more")
plait_must_not_compile(AHandleWithoutAnAccess "say how the task uses the data")
plait_must_not_compile(AcquiringWithoutAnAccess "say how the program uses the data")
plait_must_not_compile(AnOutputTakenByValue "the kernel takes a variable that it may change")
plait_must_not_compile(WritingConstData "const data can only be read()")
plait_must_not_compile(AReductionWithAUnaryFunction "reduce_with needs a function that takes two")
plait_must_not_compile(OwnedDataWithoutADefaultConstructor "owned data needs a default constructor")
plait_must_not_compile(TwoCpuImplementations "a kernel has at most one CPU implementation")
plait_must_not_compile(NoImplementationInThisBuild "this build has none of the kernel's")
plait_must_not_compile(ADeviceKernelWithoutItsContext "a device kernel takes its context")
plait_must_not_compile(AnUnmarkedDeviceKernel "mark a device kernel as one")
plait_must_not_compile(ANumberAsARank "name a rank as in")
plait_must_not_compile(ANumberAsAPlace "name a place as in")
plait_must_not_compile(SplittingAVariable "split() needs a vector")
plait_must_not_compile(AStringOnADevice "only trivially copyable data can go to a device")
plait_must_not_compile(ARangeThatIsNotFirst "a range comes right after the kernel")
plait_must_not_compile(ARangeBeforeTheKernel "the kernel comes before its range")
plait_must_not_compile(AnAccessBeforeTheKernel "the kernel comes before its range and its accesses")
plait_must_not_compile(AMutableKernelOverARange "the kernel's parameters do not fit its accesses")
