# What the tests of installing share. Each starts with an empty SCRATCH and builds in `out`.
set(consumer ${CMAKE_CURRENT_LIST_DIR}/consumer)
set(out ${SCRATCH}/out)
file(REMOVE_RECURSE ${SCRATCH})
file(MAKE_DIRECTORY ${out})

macro(skip_without)
  foreach(program ${ARGN})
    find_program(path_of_${program} ${program})
    if(NOT path_of_${program})
      message(STATUS "Skipped, for lack of ${program}")
      return()
    endif()
  endforeach()
endmacro()

function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
endfunction()

function(output_of variable)
  execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
  set(${variable} "${output}" PARENT_SCOPE)
endfunction()

function(expect text pattern)
  if(NOT text MATCHES "${pattern}")
    message(FATAL_ERROR "Expected '${pattern}' in:\n${text}")
  endif()
endfunction()

function(expect_no text pattern)
  if(text MATCHES "${pattern}")
    message(FATAL_ERROR "Did not expect '${CMAKE_MATCH_0}' in:\n${text}")
  endif()
endfunction()

function(build_with_cmake project)
  run(${CMAKE_COMMAND} -S ${project} -B ${out} -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${CXX}
      -DEXAMPLES=${SOURCE}/examples ${ARGN})
  run(${CMAKE_COMMAND} --build ${out} --parallel 1)
endfunction()

function(expect_to_start_anywhere binary)
  output_of(dynamic readelf --dynamic ${binary})
  expect_no("${dynamic}" "lib(OpenCL|nvrtc|cuda[a-z]*|mpi)\\.so")
endfunction()

function(run_consumers)
  run(${out}/readme)
  run(${out}/probe)
  expect_to_start_anywhere(${out}/readme)
  expect_to_start_anywhere(${out}/libbackends.so)
  if(MPIEXEC)
    run(${MPIEXEC} -n 2 ${out}/cluster 2)
  else()
    run(${out}/cluster 1)
  endif()
endfunction()

function(check_tree prefix)
  file(GLOB tools ${prefix}/bin/*)
  foreach(tool IN LISTS tools)
    run(${tool} --version)
    expect_to_start_anywhere(${tool})
  endforeach()

  # Debug information names its files, as it should. A longer path may end like one of these.
  if(CONFIG STREQUAL "Release" AND NOT DEFINED ENV{CXXFLAGS})
    set(ENV{LC_ALL} C)
    execute_process(COMMAND grep -rlP --exclude-dir=doc
                            "(^|[^\\w./}]|-[IL])(\\Q${SOURCE}\\E|\\Q${BUILD}\\E)/" ${prefix}
                    OUTPUT_VARIABLE files RESULT_VARIABLE status)
    if(NOT status EQUAL 1)
      message(FATAL_ERROR "These name the source or the build folder:\n${files}")
    endif()
  endif()
endfunction()
