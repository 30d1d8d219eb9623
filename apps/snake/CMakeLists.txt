add_subdirectory(fit)
add_subdirectory(image)

plait_add(LIBRARY plait-snake-command
  SOURCES command/batch.cpp command/job.cpp command/journal.cpp command/json.cpp command/plan.cpp
          command/report.cpp command/request.cpp command/start.cpp command/start_file.cpp
  LIBRARIES plait-snake-image plait-tool fmt::fmt)
target_link_libraries(plait-snake-command PRIVATE plait-cli-parser nlohmann_json::nlohmann_json)

plait_add(EXECUTABLE plait-snake SOURCES main.cpp LIBRARIES plait-snake-command)
plait_install_tool(plait-snake)

if(TARGET plait-app-testing)
  set(PLAIT_SHARED_IMAGES ${PROJECT_SOURCE_DIR}/../shared/images CACHE PATH
      "The folder with nuclei/ and pngsuite/. Without it, the tests on those are skipped")
  plait_add_tool_test(plait-snake LIBRARIES plait-snake-command plait-snake-scenes
    SOURCES tests/batch_test.cpp tests/command_test.cpp tests/files.cpp tests/jpeg_test.cpp
            tests/pgm_test.cpp tests/png_test.cpp tests/start_test.cpp tests/tiff_test.cpp
            tests/tiff_files.cpp tests/write_test.cpp ${PLAIT_SNAKE_FIT_TESTS})
  target_compile_definitions(plait-snake-tests PRIVATE
                             "PLAIT_SHARED_IMAGES=\"${PLAIT_SHARED_IMAGES}\"")
endif()
