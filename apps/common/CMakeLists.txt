plait_add(LIBRARY plait-tool SOURCES drafts.cpp output_file.cpp program.cpp progress.cpp
          LIBRARIES plait-cli)

# Loading libraries takes longer than a tool's work on a small file. Only Highway's debug assertions
# need its library.
function(plait_link_for_a_quick_start tool)
  target_link_options(${tool} PRIVATE LINKER:--as-needed)
  if(NOT PLAIT_SANITIZE)
    target_link_options(${tool} PRIVATE -static-libstdc++ -static-libgcc)
  endif()
endfunction()
