plait_add(LIBRARY plait-cli SOURCES command.cpp completion.cpp man_page.cpp option.cpp text.cpp)
cmake_path(GET CMAKE_CURRENT_SOURCE_DIR PARENT_PATH apps)
target_include_directories(plait-cli PUBLIC ${apps})
# It runs for microseconds, so size counts for more than speed.
target_compile_options(plait-cli PRIVATE $<$<CONFIG:Release>:-Os>)

find_package(CLI11 CONFIG QUIET)
if(CLI11_FOUND)
  plait_add(LIBRARY plait-cli-parser SOURCES parse.cpp LIBRARIES plait-cli)
  target_link_libraries(plait-cli-parser PRIVATE CLI11::CLI11)
  # Optimising CLI11 takes several times as long as compiling it.
  target_compile_options(plait-cli-parser PRIVATE -O0)
endif()

# The day of the first configuration, or SOURCE_DATE_EPOCH. A new one would link the tools again.
if(NOT PLAIT_MAN_DATE)
  string(TIMESTAMP today %Y-%m-%d UTC)
  set(PLAIT_MAN_DATE ${today} CACHE INTERNAL "")
endif()

# Installs a tool, with the man page and the shell completions that it writes when it is built.
function(plait_install_tool tool)
  install(TARGETS ${tool})
  if(CMAKE_CROSSCOMPILING AND NOT CMAKE_CROSSCOMPILING_EMULATOR)
    message(STATUS "Plait: leaving out the man page and completions of ${tool}, which cannot run")
    return()
  endif()
  set_property(GLOBAL APPEND PROPERTY PLAIT_TOOLS ${tool})
  set(share ${PROJECT_BINARY_DIR}/share)
  set(man ${share}/man/man1/${tool}.1)
  set(bash ${share}/bash-completion/completions/${tool})
  set(zsh ${share}/zsh/site-functions/_${tool})
  set(fish ${share}/fish/vendor_completions.d/${tool}.fish)
  foreach(format man bash zsh fish)
    cmake_path(GET ${format} PARENT_PATH folder)
    add_custom_command(TARGET ${tool} POST_BUILD VERBATIM BYPRODUCTS ${${format}}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${folder}
      COMMAND ${tool} --generate=${format} ${PLAIT_MAN_DATE} > ${${format}})
  endforeach()

  install(FILES ${man} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${bash} DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${fish} DESTINATION ${CMAKE_INSTALL_DATADIR}/fish/vendor_completions.d)
  install(FILES ${zsh} DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endfunction()
