// Tiny CUDA kernels through Plait, submitted and replayed, beside bare launches of the same kernels
// on one stream.
#include <fmt/format.h>

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <plait/cuda.hpp>
#include <plait/plait.hpp>

#include "common/device.hpp"
#include "common/timing.hpp"
#include "device_array.hpp"
#include "kernel.hpp"
#include "rows/row.hpp"
#include "work.hpp"

namespace {

using example::check;
using Cells = std::vector<std::uint64_t>;

struct Options {
  std::size_t tasks = 50'000;
  std::size_t handles = 256;
  std::size_t recorded = 1000;
  std::size_t launches = 50;
  std::size_t repeat = 7;
};

/// Calls `function(cell, id)` for each task. The cells take turns.
template <class F>
void for_each_task(std::size_t tasks, std::size_t cells, F function) {
  for (std::uint64_t id = 0; id < tasks; ++id) function(id % cells, id);
}

void run_serially(std::size_t tasks, Cells& cells) {
  for_each_task(tasks, cells.size(), [&](std::size_t cell, std::uint64_t id) {
    cells[cell] = bench::mix(cells[cell], id);
  });
}

double microseconds_each(const std::vector<double>& times, std::size_t tasks) {
  return example::median(times) * 1e6 / static_cast<double>(tasks);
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
    enqueue(tasks);
    check(cudaStreamSynchronize(stream_.get()));
  }

  void capture(std::size_t tasks) {
    check(cudaStreamBeginCapture(stream_.get(), cudaStreamCaptureModeThreadLocal));
    enqueue(tasks);
    cudaGraph_t graph = nullptr;
    check(cudaStreamEndCapture(stream_.get(), &graph));
    cudaGraphExec_t instance = nullptr;
    check(cudaGraphInstantiateWithFlags(&instance, graph, 0));
    graph_.reset(instance);
    check(cudaGraphDestroy(graph));
  }

  void run_graph(std::size_t launches) {
    for (std::size_t launch = 0; launch < launches; ++launch)
      check(cudaGraphLaunch(graph_.get(), stream_.get()));
    check(cudaStreamSynchronize(stream_.get()));
  }

  [[nodiscard]] Cells download() const {
    Cells cells(size_);
    check(cudaMemcpy(cells.data(), cells_.get(), size_ * sizeof(std::uint64_t), cudaMemcpyDefault));
    return cells;
  }

 private:
  void enqueue(std::size_t tasks) {
    for_each_task(tasks, size_, [&](std::size_t cell, std::uint64_t id) {
      bench::launch_mix(stream_.get(), cells_.get() + cell, id);
    });
    check(cudaGetLastError());
  }

  std::size_t size_;
  bench::DeviceArray<std::uint64_t> cells_;
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<CUgraphExec_st, decltype(&cudaGraphExecDestroy)> graph_{nullptr,
                                                                          cudaGraphExecDestroy};
};

void compare(plait::Runtime& rt, const Options& options, std::size_t size) {
  Bare bare(size);
  bare.capture(options.recorded);
  Cells bare_expected(size);
  Cells expected(size);
  Cells cells(size);
  std::vector<plait::Data<std::uint64_t>> handles;
  handles.reserve(size);
  for (auto& cell : cells) handles.push_back(rt.data(cell));

  const auto kernel =
      plait::cuda::impl([](plait::cuda::Context& context, std::uint64_t* cell, std::uint64_t id) {
        bench::launch_mix(context.stream(), cell, id);
      });
  const auto submit = [&](std::size_t tasks) {
    for_each_task(tasks, size, [&](std::size_t cell, std::uint64_t id) {
      rt.submit(kernel, handles[cell].update(), id);
    });
  };
  const plait::Recording recording = rt.record([&] { submit(options.recorded); });

  std::vector<double> bare_times;
  std::vector<double> graph_times;
  std::vector<double> plait_times;
  std::vector<double> replay_times;
  // Turn 0 loads the kernel, warms the recording up and uploads the cells, which then stay on the
  // device on both sides.
  for (std::size_t turn = 0; turn <= options.repeat; ++turn) {
    const double bare_time = example::seconds([&] { bare.run(options.tasks); });
    const double graph_time = example::seconds([&] { bare.run_graph(options.launches); });
    const double plait_time = example::seconds([&] {
      submit(options.tasks);
      rt.drain();
    });
    const double replay_time = example::seconds([&] {
      for (std::size_t launch = 0; launch < options.launches; ++launch) rt.launch(recording);
      rt.drain();
    });
    run_serially(options.tasks, bare_expected);
    run_serially(options.tasks, expected);
    for (std::size_t launch = 0; launch < options.launches; ++launch) {
      run_serially(options.recorded, bare_expected);
      run_serially(options.recorded, expected);
    }
    if (turn == 0) continue;
    bare_times.push_back(bare_time);
    graph_times.push_back(graph_time);
    plait_times.push_back(plait_time);
    replay_times.push_back(replay_time);
  }
  rt.wait();
  example::require(bare.download() == bare_expected, "the bare launches gave a wrong result");
  example::require(cells == expected, "Plait gave a wrong result");

  const std::string chains = size == 1 ? "a chain" : fmt::format("{} chains", size);
  const std::size_t replayed = options.recorded * options.launches;
  bench::report({"Tiny CUDA kernels: " + chains,
                 microseconds_each(plait_times, options.tasks),
                 "µs",
                 {{"Bare launches", microseconds_each(bare_times, options.tasks)}},
                 bench::times(1 / 1.2)});
  bench::report({"Tiny CUDA kernels, replayed: " + chains,
                 microseconds_each(replay_times, replayed),
                 "µs",
                 {{"Bare CUDA graph", microseconds_each(graph_times, replayed)}},
                 bench::bound(1)});
}

void run(const Options& options) {
  // One device, the one that the bare launches use.
  plait::Runtime rt({.max_devices = 1, .model_directory = ""});
  const auto device = example::start_device(rt, "auto");
  example::require(device.is_gpu, "this benchmark needs a CUDA device");
  fmt::print("{}\n", device.description);
  compare(rt, options, 1);
  compare(rt, options, options.handles);
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Program program("Times tiny CUDA kernels through Plait and as bare launches");
  program.number("--tasks", options.tasks, "Kernels in each run");
  program.number("--handles", options.handles, "Independent chains in the second row");
  program.number("--recorded", options.recorded, "Kernels in the recording");
  program.number("--launches", options.launches, "Launches of the recording in each run", 2);
  program.number("--repeat", options.repeat, "Timed runs of each side");
  return program.run(argc, argv, [&] { run(options); });
}
