# Installs Plait, moves the installation, then builds and runs a CMake project against it.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

run(${CMAKE_COMMAND} --install ${BUILD} --config ${CONFIG} --prefix ${SCRATCH}/installed)
file(RENAME ${SCRATCH}/installed ${SCRATCH}/moved)
check_tree(${SCRATCH}/moved)

build_with_cmake(${consumer} -DCMAKE_PREFIX_PATH=${SCRATCH}/moved)
run_consumers()
file(REMOVE_RECURSE ${SCRATCH})
