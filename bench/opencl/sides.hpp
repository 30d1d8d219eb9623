// The ways of running the same tiny kernels.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include <plait/opencl.hpp>

namespace bench {

/// bench::mix on one cell.
inline constexpr const char* mix_source = R"(
kernel void mix_in(global ulong* cell, ulong id) {
  *cell = (*cell ^ (*cell >> 29) ^ id) * 0x9e3779b97f4a7c15UL;
})";
inline constexpr const char* mix_name = "mix_in";

/// A side starts up, and calls `measure` with a function that runs all tasks and waits for them.
/// Task `id` works on cell `id % cells.size()`. The cells stay on the device until the side ends.
struct Trial {
  int device;
  std::span<std::uint64_t> cells;
  std::size_t tasks;
  std::function<void(const std::function<void()>& run)> measure;

  template <class F>
  void for_each_task(F function) const {
    for (std::uint64_t id = 0; id < tasks; ++id) function(id % cells.size(), id);
  }
};

void run_plait(const Trial& trial);
void run_bare(const Trial& trial);
void run_starpu(const Trial& trial);

/// OpenCL's own name for one of Plait's devices.
_cl_device_id* device_id(int device);

}  // namespace bench
