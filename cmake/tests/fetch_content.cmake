# Builds a project that fetches Plait from a git repository, and checks that it gets nothing else.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)
skip_without(git)

# A repository of its own, since the checkout may have changes, or be none.
set(repository ${SCRATCH}/repository)
file(COPY ${SOURCE}/CMakeLists.txt ${SOURCE}/cmake ${SOURCE}/include ${SOURCE}/src
     DESTINATION ${repository})
set(ENV{GIT_CONFIG_GLOBAL} /dev/null)
foreach(variable GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE CMAKE_BUILD_TYPE CMAKE_EXPORT_COMPILE_COMMANDS)
  unset(ENV{${variable}})
endforeach()
set(git git -C ${repository} -c user.name=test -c user.email=test@example.invalid)
run(${git} init --quiet --initial-branch=main)
run(${git} add .)
run(${git} commit --quiet --message=Plait)

build_with_cmake(${CMAKE_CURRENT_LIST_DIR}/parent -DREPOSITORY=file://${repository}
                 -DPLAIT_CUDA=OFF -DPLAIT_OPENCL=OFF -DPLAIT_MPI=OFF)
run(${out}/readme)

file(READ ${out}/CMakeCache.txt cache)
expect("${cache}" "\nCMAKE_BUILD_TYPE:STRING=\n")
expect_no("${cache}" "\n(BUILD_TESTING|CPACK_|CMAKE_(C_COMPILER|INSTALL_LIBDIR|PROJECT_VERSION):)")
output_of(tests ${CMAKE_CTEST_COMMAND} --test-dir ${out} --show-only)
expect("${tests}" "Total Tests: 0")
run(${CMAKE_COMMAND} --install ${out} --prefix ${SCRATCH}/installed)
file(GLOB_RECURSE installed RELATIVE ${SCRATCH}/installed ${SCRATCH}/installed/*)
expect("${installed}" "^bin/readme$")
file(GLOB_RECURSE unasked ${out}/libplait-mpi.a ${out}/compile_commands.json)
expect("${unasked}" "^$")
file(REMOVE_RECURSE ${SCRATCH})
