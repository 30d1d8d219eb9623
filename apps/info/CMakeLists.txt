plait_add(EXECUTABLE plait-info SOURCES main.cpp machine.cpp report.cpp
          LIBRARIES plait-tool plait-cli-parser fmt::fmt nlohmann_json::nlohmann_json)
# Optimising its JSON library would take longer than all its runs.
target_compile_options(plait-info PRIVATE -O0)
plait_install_tool(plait-info)

if(TARGET plait-app-testing)
  plait_add_tool_test(plait-info SOURCES info_test.cpp LIBRARIES nlohmann_json::nlohmann_json)
endif()
