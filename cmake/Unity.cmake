# With PLAIT_UNITY, the C++ files of one folder and one target compile as one, which takes a
# third of the time. So the names that a file keeps to itself must differ within its folder.
function(plait_group_sources folder)
  get_property(targets DIRECTORY ${folder} PROPERTY BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(sources ${target} SOURCES)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
      cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${folder})
      cmake_path(GET source PARENT_PATH parent)
      cmake_path(GET parent FILENAME room)
      # Clang's analyser looks into the files that a source includes only if it has such a name.
      set_source_files_properties(${source} TARGET_DIRECTORY ${target}
                                  PROPERTIES UNITY_GROUP UnifiedSource-${room})
    endforeach()
  endforeach()
  get_property(below DIRECTORY ${folder} PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS below)
    plait_group_sources(${child})
  endforeach()
endfunction()

if(PLAIT_UNITY)
  plait_group_sources(${PROJECT_SOURCE_DIR})
endif()
