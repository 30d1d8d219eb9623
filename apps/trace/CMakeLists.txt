foreach(file markup.html data.js draw.js controls.js)
  cmake_path(GET file STEM part)
  file(READ page/${file} page_${part})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
endforeach()
configure_file(page.hpp.in page.hpp @ONLY)

plait_add(LIBRARY plait-trace-lib
  SOURCES critical_path.cpp dot.cpp events.cpp html.cpp limits.cpp links.cpp reader.cpp report.cpp
          text.cpp walk.cpp
  LIBRARIES plait-tool fmt::fmt)
# Among the rest, g++ would run out of its budget for inlining the parser.
set_source_files_properties(events.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(plait-trace-lib PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(plait-trace-lib SYSTEM PRIVATE ${RAPIDJSON_INCLUDE_DIRS})

plait_add(EXECUTABLE plait-trace SOURCES main.cpp LIBRARIES plait-trace-lib plait-cli-parser)
plait_install_tool(plait-trace)

if(TARGET plait-app-testing)
  add_subdirectory(tests)
endif()
