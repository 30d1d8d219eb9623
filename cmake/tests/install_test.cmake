# Installs Plait, moves the installation, then builds and runs programs against it.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(prefix ${SCRATCH}/moved)
file(REMOVE_RECURSE ${SCRATCH})
run(${CMAKE_COMMAND} --install ${BUILD} --config ${CONFIG} --prefix ${SCRATCH}/installed)
file(RENAME ${SCRATCH}/installed ${prefix})

set(sources ${SOURCE}/examples/readme.cpp ${CMAKE_CURRENT_LIST_DIR}/consumer/probe.cpp)
if(WAY STREQUAL "find_package")
  run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/consumer -B ${SCRATCH}/out -G ${GENERATOR}
      -DCMAKE_CXX_COMPILER=${CXX} -DCMAKE_PREFIX_PATH=${prefix} -DEXAMPLES=${SOURCE}/examples)
  run(${CMAKE_COMMAND} --build ${SCRATCH}/out)
else()
  set(ENV{PKG_CONFIG_PATH} ${prefix}/${LIBDIR}/pkgconfig)
  execute_process(COMMAND pkg-config --cflags --libs plait OUTPUT_VARIABLE flags
                  COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(flags UNIX_COMMAND "${flags}")
  file(MAKE_DIRECTORY ${SCRATCH}/out)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM program)
    run(${CXX} -std=c++20 ${source} ${flags} -o ${SCRATCH}/out/${program})
  endforeach()
endif()
run(${SCRATCH}/out/readme)
run(${SCRATCH}/out/probe)

file(STRINGS ${SCRATCH}/out/readme needed REGEX "^lib(OpenCL|nvrtc|cuda)\\.so")
if(needed)
  message(FATAL_ERROR "A program that names no back end needs ${needed}")
endif()

file(GLOB tools ${prefix}/bin/*)
foreach(tool IN LISTS tools)
  run(${tool} --version)
endforeach()
file(REMOVE_RECURSE ${SCRATCH})
