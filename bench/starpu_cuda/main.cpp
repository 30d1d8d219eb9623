// Tiny asynchronous CUDA codelets through starpu_task_insert. The same source is built against
// StarPU, as this program's name with "-peer" added.
#include <fmt/format.h>
#include <starpu.h>

#include <cstdint>
#include <vector>

#include "common/program.hpp"
#include "common/timing.hpp"
#include "cuda_chain/kernel.hpp"
#include "rows/row.hpp"
#include "work.hpp"

namespace {

struct Options {
  std::size_t tasks = 20'000;
  std::size_t handles = 256;
  std::size_t repeat = 5;
};

void mix_cuda(void** buffers, void* arguments) {
  std::uint64_t id = 0;
  starpu_codelet_unpack_args(arguments, &id);
  bench::launch_mix(starpu_cuda_get_local_stream(),
                    reinterpret_cast<std::uint64_t*>(STARPU_VARIABLE_GET_PTR(buffers[0])), id);
}

/// The chains' tasks take turns.
void measure(const Options& options, std::size_t chains) {
  static starpu_codelet codelet;
  starpu_codelet_init(&codelet);
  codelet.cuda_funcs[0] = mix_cuda;
  codelet.cuda_flags[0] = STARPU_CUDA_ASYNC;
  codelet.nbuffers = 1;
  codelet.modes[0] = STARPU_RW;

  std::vector<std::uint64_t> cells(chains);
  std::vector<std::uint64_t> expected(chains);
  std::vector<starpu_data_handle_t> handles(chains);
  for (std::size_t i = 0; i < chains; ++i)
    starpu_variable_data_register(&handles[i], STARPU_MAIN_RAM,
                                  reinterpret_cast<std::uintptr_t>(&cells[i]), sizeof cells[i]);

  std::vector<double> times;
  // Turn 0 loads the kernel and uploads the cells.
  for (std::size_t turn = 0; turn <= options.repeat; ++turn) {
    int status = 0;
    const double time = example::seconds([&] {
      for (std::uint64_t id = 0; id < options.tasks; ++id)
        status |= starpu_task_insert(&codelet, STARPU_RW, handles[id % chains], STARPU_VALUE, &id,
                                     sizeof id, 0);
      starpu_task_wait_for_all();
    });
    example::require(status == 0, "a task was refused");
    if (turn > 0) times.push_back(time * 1e6 / static_cast<double>(options.tasks));
    for (std::uint64_t id = 0; id < options.tasks; ++id)
      expected[id % chains] = bench::mix(expected[id % chains], id);
  }
  for (starpu_data_handle_t handle : handles) starpu_data_unregister(handle);
  example::require(cells == expected, "the result is wrong");
  bench::report({"Tiny CUDA codelets through StarPU's API: " +
                     (chains == 1 ? "a chain" : fmt::format("{} chains", chains)),
                 example::median(times),
                 "µs",
                 {},
                 bench::times(2.5)});
}

void run(const Options& options) {
  starpu_conf conf;
  starpu_conf_init(&conf);
  conf.ncpus = conf.nopencl = 0;
  conf.ncuda = 1;
  example::require(starpu_init(&conf) == 0, "this benchmark needs a CUDA device");
  measure(options, 1);
  measure(options, options.handles);
  starpu_shutdown();
}

}  // namespace

int main(int argc, char** argv) {
  Options options;
  example::Program program("Times asynchronous CUDA codelets through StarPU's API");
  program.number("--tasks", options.tasks, "Tasks in each run");
  program.number("--handles", options.handles, "Independent chains in the second row");
  program.number("--repeat", options.repeat, "Timed runs of each side");
  return program.run(argc, argv, [&] { run(options); });
}
