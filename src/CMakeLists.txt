find_package(Threads REQUIRED)
configure_file(${PROJECT_SOURCE_DIR}/cmake/build.hpp.in
               ${PROJECT_BINARY_DIR}/include/plait/build.hpp)

# Static, so that a program which names no back end links none.
add_library(plait STATIC
  base/cpu_count.cpp
  base/file_io.cpp
  base/fingerprint.cpp
  base/give_way.cpp
  base/settings.cpp
  base/signal.cpp
  base/thread.cpp
  graph/task_node.cpp
  graph/task_pool.cpp
  device/timeline.cpp
  data/coherence.cpp
  data/cuts.cpp
  data/device_memory.cpp
  data/exclusion.cpp
  data/node.cpp
  data/overlay.cpp
  data/private_copies.cpp
  data/spill.cpp
  data/switches.cpp
  check/checker.cpp
  check/filter.cpp
  check/inquiry.cpp
  check/sandbox.cpp
  check/spans.cpp
  check/stage.cpp
  check/territory.cpp
  sched/cpu_queues.cpp
  sched/crews.cpp
  sched/device_check.cpp
  sched/devices.cpp
  sched/dispatch.cpp
  sched/driver.cpp
  sched/ending.cpp
  sched/executor.cpp
  sched/failures.cpp
  sched/forecast.cpp
  sched/inspection.cpp
  sched/io_pool.cpp
  sched/launcher.cpp
  sched/model_file.cpp
  sched/models.cpp
  sched/outlook.cpp
  sched/placement.cpp
  sched/plan.cpp
  sched/queue_picker.cpp
  sched/replay.cpp
  sched/segment.cpp
  sched/shuffle.cpp
  sched/sleep.cpp
  sched/spread.cpp
  sched/step_graph.cpp
  sched/submitter_cpu.cpp
  sched/team.cpp
  sched/work.cpp
  runtime/batch.cpp
  runtime/deadlock.cpp
  runtime/express.cpp
  runtime/file.cpp
  runtime/gate.cpp
  runtime/handle.cpp
  runtime/holds.cpp
  runtime/lifetime.cpp
  runtime/partitions.cpp
  runtime/quick_path.cpp
  runtime/recorder.cpp
  runtime/recording.cpp
  runtime/registry.cpp
  runtime/runtime.cpp
  runtime/seals.cpp
  runtime/stall_report.cpp
  runtime/submit.cpp
  runtime/throttle.cpp
  runtime/turns.cpp
  runtime/waits.cpp
  runtime/watchdog.cpp
  source/catalogue.cpp
  source/launch.cpp
  trace/convert.cpp
  trace/device_clock.cpp
  trace/disk_file.cpp
  trace/event_writer.cpp
  trace/json_text.cpp
  trace/outcomes.cpp
  trace/plan.cpp
  trace/session.cpp
  trace/shared_file.cpp
  trace/spool.cpp
  trace/tracks.cpp)
add_library(plait::plait ALIAS plait)
plait_set_options(plait)
set_target_properties(plait PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_options(plait PRIVATE -fno-semantic-interposition)
# In loops over a task's operands and modes, g++ 12 forms addresses from a base of zero, then takes
# them for null dereferences and drops the stores behind them.
target_compile_options(plait PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-ivopts>)
target_compile_features(plait PUBLIC cxx_std_20)
target_include_directories(plait
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(plait PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
if(PLAIT_HAS_CUDA)
  target_sources(plait PRIVATE cuda/backend.cpp cuda/cuda_device.cpp cuda/graph.cpp cuda/staging.cpp)
  target_sources(plait PRIVATE cuda/compiler.cpp cuda/module.cpp)
  # An installed Plait serves machines without the toolkit too.
  target_link_libraries(plait PUBLIC $<BUILD_INTERFACE:CUDA::cudart_static>)
  # Views are spans, whose members device code may call only with this.
  target_compile_options(plait INTERFACE
                         $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--expt-relaxed-constexpr>)
else()
  target_sources(plait PRIVATE cuda/absent.cpp)
endif()
if(PLAIT_HAS_OPENCL)
  target_sources(plait PRIVATE opencl/buffers.cpp opencl/hardware.cpp opencl/module.cpp
                               opencl/opencl_device.cpp opencl/status.cpp)
  target_include_directories(plait SYSTEM PRIVATE ${PLAIT_OPENCL_INCLUDE_DIRS})
else()
  target_sources(plait PRIVATE opencl/absent.cpp)
endif()

add_subdirectory(mpi)
