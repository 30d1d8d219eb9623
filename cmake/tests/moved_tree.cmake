# Installs Plait, moves the installation, then builds and runs a CMake project against it.
include(${CMAKE_CURRENT_LIST_DIR}/steps.cmake)

run(${CMAKE_COMMAND} --install ${BUILD} --config ${CONFIG} --prefix ${SCRATCH}/installed)
file(RENAME ${SCRATCH}/installed ${SCRATCH}/moved)
check_tree(${SCRATCH}/moved)

build_with_cmake(${consumer} -DCMAKE_PREFIX_PATH=${SCRATCH}/moved)
run_consumers()

if(HAS_CUDA)
  # As on a machine without the toolkit.
  run(${CMAKE_COMMAND} ${out} -DCMAKE_DISABLE_FIND_PACKAGE_CUDAToolkit=ON)
  run(${CMAKE_COMMAND} --build ${out} --target probe)
  run(${out}/probe)
endif()
file(REMOVE_RECURSE ${SCRATCH})
