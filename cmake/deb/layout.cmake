# CPack runs this on the installed files, to bring them into the form that Debian expects.
function(run)
  execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

set(usr ${CPACK_TEMPORARY_DIRECTORY}${CPACK_PACKAGING_INSTALL_PREFIX})

file(GLOB_RECURSE pages ${usr}/share/man/*)
foreach(page IN LISTS pages)
  run(gzip --best --no-name ${page})
endforeach()

# Debian's zsh searches site-functions only under /usr/local.
if(EXISTS ${usr}/share/zsh/site-functions)
  file(RENAME ${usr}/share/zsh/site-functions ${usr}/share/zsh/vendor-completions)
endif()

# CPack strips all but these.
file(GLOB_RECURSE archives ${usr}/libplait*.a)
run(strip --strip-debug --remove-section=.comment --enable-deterministic-archives ${archives})

run(chmod -R u+w,go=u-w ${CPACK_TEMPORARY_DIRECTORY})
