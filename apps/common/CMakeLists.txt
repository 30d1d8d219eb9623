plait_add(LIBRARY plait-tool SOURCES drafts.cpp output_file.cpp program.cpp progress.cpp
          LIBRARIES plait-cli)
