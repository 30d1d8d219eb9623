# Passes if compiling cases.cpp with the macro CASE fails, with MESSAGE in its first error, and
# with few enough lines for that to be seen. Clang drops a class whose assertion fails, so with it
# more errors follow.
execute_process(
  COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C
          ${COMPILER} -std=c++20 -fsyntax-only -I${SOURCE_HEADERS} -I${BUILD_HEADERS} -D${CASE}
          ${CMAKE_CURRENT_LIST_DIR}/cases.cpp
  ERROR_VARIABLE output)

string(REGEX MATCH "error: [^\n]*" first_error "${output}")
string(FIND "${first_error}" "plait: ${MESSAGE}" position)
string(REGEX MATCHALL "\n" lines "${output}")
list(LENGTH lines line_count)
if(position EQUAL -1)
  message(FATAL_ERROR "The first error is not \"plait: ${MESSAGE}\":\n${output}")
elseif(line_count GREATER 40 AND COMPILER_ID STREQUAL "GNU")
  message(FATAL_ERROR "The message is buried in ${line_count} lines:\n${output}")
endif()
