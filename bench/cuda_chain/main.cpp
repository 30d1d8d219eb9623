// Tiny CUDA kernels through Plait, beside bare launches of the same kernels on one stream.
#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <vector>

#include <plait/cuda.hpp>
#include <plait/plait.hpp>

#include "common/device.hpp"
#include "common/timing.hpp"
#include "device_array.hpp"
#include "kernel.hpp"
#include "verdict.hpp"
#include "work.hpp"

namespace {

using example::check;
using Cells = std::vector<std::uint64_t>;

struct Options {
  std::size_t tasks = 50'000;
  std::size_t handles = 256;
  std::size_t repeat = 7;
};

/// Calls `function(cell, id)` for each task. The cells take turns.
template <class F>
void for_each_task(std::size_t tasks, std::size_t cells, F function) {
  for (std::uint64_t id = 0; id < tasks; ++id) function(id % cells, id);
}

class Bare {
 public:
  explicit Bare(std::size_t cells)
      : size_(cells), cells_(bench::device_array<std::uint64_t>(cells)) {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
    stream_.reset(stream);
    check(cudaMemsetAsync(cells_.get(), 0, size_ * sizeof(std::uint64_t), stream));
  }

  void run(std::size_t tasks) {
    for_each_task(tasks, size_, [&](std::size_t cell, std::uint64_t id) {
      bench::launch_mix(stream_.get(), cells_.get() + cell, id);
    });
    check(cudaGetLastError());
    check(cudaStreamSynchronize(stream_.get()));
  }

  [[nodiscard]] Cells download() const {
    Cells cells(size_);
    check(cudaMemcpy(cells.data(), cells_.get(), size_ * sizeof(std::uint64_t), cudaMemcpyDefault));
    return cells;
  }

 private:
  std::size_t size_;
  bench::DeviceArray<std::uint64_t> cells_;
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
};

void compare(plait::Runtime& rt, const Options& options, std::size_t size) {
  Bare bare(size);
  Cells expected(size);
  Cells cells(size);
  std::vector<plait::Data<std::uint64_t>> handles;
  handles.reserve(size);
  for (auto& cell : cells) handles.push_back(rt.data(cell));

  const auto kernel =
      plait::cuda::impl([](plait::cuda::Context& context, std::uint64_t* cell, std::uint64_t id) {
        bench::launch_mix(context.stream(), cell, id);
      });
  const auto run_plait = [&] {
    for_each_task(options.tasks, size, [&](std::size_t cell, std::uint64_t id) {
      rt.submit(kernel, handles[cell].update(), id);
    });
    rt.drain();
  };

  std::vector<double> bare_times;
  std::vector<double> plait_times;
  // Turn 0 loads the kernel and uploads the cells, which then stay on the device on both sides.
  for (std::size_t turn = 0; turn <= options.repeat; ++turn) {
    const double bare_time = example::seconds([&] { bare.run(options.tasks); });
    const double plait_time = example::seconds(run_plait);
    for_each_task(options.tasks, size, [&](std::size_t cell, std::uint64_t id) {
      expected[cell] = bench::mix(expected[cell], id);
    });
    if (turn == 0) continue;
    bare_times.push_back(bare_time);
    plait_times.push_back(plait_time);
  }
  rt.wait();
  example::require(bare.download() == expected, "the bare launches gave a wrong result");
  example::require(cells == expected, "Plait gave a wrong result");

  constexpr double target = 1.2;
  const double scale = 1e6 / static_cast<double>(options.tasks);
  const double bare_us = example::median(bare_times) * scale;
  const double plait_us = example::median(plait_times) * scale;
  fmt::print("{:7}{:8.2f}{:8.2f}  plait/bare {:.2f}x, target {}x: {}\n", size, bare_us, plait_us,
             plait_us / bare_us, target, bench::verdict(plait_us <= target * bare_us));
}

void run(const Options& options) {
  // One device, the one that the bare launches use.
  plait::Runtime rt({.max_devices = 1});
  const auto device = example::start_device(rt, "auto");
  example::require(device.is_gpu, "this benchmark needs a CUDA device");
  fmt::print("{}. Median microseconds per kernel.\nhandles    bare   plait\n", device.description);
  compare(rt, options, 1);
  compare(rt, options, options.handles);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Program program("Times tiny CUDA kernels through Plait and as bare launches");
  program.number("--tasks", options.tasks, "Kernels in each run");
  program.number("--handles", options.handles, "Independent chains in the second row");
  program.number("--repeat", options.repeat, "Timed runs of each side");
  return program.run(argc, argv, [&] { run(options); });
}
