# Passes if COMMAND, a list, ends by itself with an error and has printed TEXT.
execute_process(COMMAND ${COMMAND} TIMEOUT 200 RESULT_VARIABLE status OUTPUT_VARIABLE output
                ERROR_VARIABLE output)
if(NOT status MATCHES "^[1-9]" OR NOT output MATCHES "${TEXT}")
  message(FATAL_ERROR "The job's result was '${status}', and it printed:\n${output}")
endif()
