# Gives every test that ctest runs an empty PLAIT_MODEL_DIR, so that none reads or writes the
# user's cache. A script does it, since tests that are discovered at run time exist only then.
# CMake can make a variable empty only if it has a value.
set(test_environment ${PROJECT_BINARY_DIR}/test-environment.cmake)
file(CONFIGURE OUTPUT ${test_environment} @ONLY CONTENT [[
set(ENV{PLAIT_MODEL_DIR} none)
set(ENV{PLAIT_MODEL_DIR} "")
# PoCL's threads outlive main, for which ThreadSanitizer would hold up each test for a second.
set(ENV{TSAN_OPTIONS} "atexit_sleep_ms=0 $ENV{TSAN_OPTIONS}")
set(support "@PROJECT_SOURCE_DIR@/tests/support")
set(ENV{TSAN_OPTIONS} "suppressions='${support}/tsan.supp' $ENV{TSAN_OPTIONS}")
set(ENV{LSAN_OPTIONS} "suppressions='${support}/lsan.supp' print_suppressions=0 $ENV{LSAN_OPTIONS}")
# Open MPI stays on this machine, with more ranks than cores, and as root in a container.
set(ENV{OMPI_MCA_pml} ob1)
set(ENV{OMPI_MCA_btl} self,vader)
set(ENV{OMPI_MCA_oob_tcp_if_include} lo)
set(ENV{OMPI_MCA_rmaps_base_oversubscribe} 1)
set(ENV{OMPI_MCA_hwloc_base_binding_policy} none)
set(ENV{OMPI_MCA_odls_base_sigkill_timeout} 0)
set(ENV{OMPI_ALLOW_RUN_AS_ROOT} 1)
set(ENV{OMPI_ALLOW_RUN_AS_ROOT_CONFIRM} 1)
# MPICH does the same.
set(ENV{HYDRA_IFACE} lo)
set(ENV{UCX_TLS} self,sm)
# Since version 5, Open MPI's launcher has settings of its own, and cannot be kept to the loopback.
set(ENV{PRTE_MCA_rmaps_default_mapping_policy} :oversubscribe)
set(ENV{PRTE_MCA_hwloc_default_binding_policy} none)
]])

# ctest can be started in any folder of the build.
function(plait_use_test_environment folder)
  set_property(DIRECTORY ${folder} APPEND PROPERTY TEST_INCLUDE_FILES ${test_environment})
  get_property(below DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS below)
    plait_use_test_environment(${child})
  endforeach()
endfunction()
plait_use_test_environment(${PROJECT_SOURCE_DIR})

add_test(NAME Environment.KeepsTestsOutOfTheUsersCache
         COMMAND sh -c "test \"\${PLAIT_MODEL_DIR-unset}\" = ''")
