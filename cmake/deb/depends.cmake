# CPack runs this first. dpkg-shlibdeps names the packages that the binaries need to start; this
# adds those that a program needs to build.
set(packages "")
foreach(needed IN LISTS CPACK_PLAIT_NEEDED_FILES)
  # The file itself may be a link, from a -dev package to the library's.
  cmake_path(GET needed PARENT_PATH folder)
  cmake_path(GET needed FILENAME name)
  file(REAL_PATH "${folder}" folder)
  execute_process(COMMAND dpkg-query --search "${folder}/${name}" OUTPUT_VARIABLE owner ERROR_QUIET)
  if(owner MATCHES "^([a-z0-9.+-]+):")
    list(APPEND packages ${CMAKE_MATCH_1})
  else()
    message(WARNING "No package owns ${needed}, so the .deb cannot depend on it.")
  endif()
endforeach()
list(JOIN packages ", " CPACK_DEBIAN_PACKAGE_DEPENDS)
