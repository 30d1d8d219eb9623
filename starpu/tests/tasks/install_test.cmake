# Installs the StarPU prefix, moves it, then builds and runs one program as C and as C++.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ECHO STDOUT COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(REMOVE_RECURSE ${SCRATCH})
run(${CMAKE_COMMAND} --install ${BUILD} --component starpu --prefix ${SCRATCH}/installed)
file(RENAME ${SCRATCH}/installed/lib/plait/starpu ${SCRATCH}/moved)

set(ENV{PKG_CONFIG_PATH} ${SCRATCH}/moved/lib/pkgconfig)
execute_process(COMMAND pkg-config --cflags --libs ${PACKAGE} OUTPUT_VARIABLE flags
                COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(flags UNIX_COMMAND "${flags}")
run(${CC} -std=gnu99 -Wall -Werror ${SOURCE} ${flags} -o ${SCRATCH}/c)
run(${CXX} -std=c++11 -Wall -Werror -x c++ ${SOURCE} -x none ${flags} -o ${SCRATCH}/c++)
run(${SCRATCH}/c)
run(${SCRATCH}/c++)
file(REMOVE_RECURSE ${SCRATCH})
