#include <starpu.h>

#include <array>
#include <cstdlib>
#include <stdexcept>
#include <vector>

#include "common/program.hpp"
#include "runner.hpp"
#include "scratch_directory.hpp"

namespace bench {
namespace {

/// The argument of a task is its step, which StarPU neither copies nor frees. A kernel has no
/// other way to the setup, and a process has one StarPU.
Setup current;

void kernel(void** /*buffers*/, void* step) {
  // With CPU workers only, StarPU's buffers are the program's cells.
  execute(*static_cast<const Step*>(step), current.cells.data(), current.rounds);
}

/// Fills in tasks directly, with one codelet for each number of inputs. That is cheaper than
/// starpu_task_insert.
class StarPuRunner final : public Runner {
 public:
  explicit StarPuRunner(const Setup& setup) : handles_(setup.cells.size()) {
    current = setup;
    setenv("STARPU_HOME", home_.path().c_str(), 1);
    setenv("STARPU_SILENT", "1", 0);
    setenv("STARPU_WORKERS_GETBIND", "1", 0);
    starpu_conf conf{};
    starpu_conf_init(&conf);
    conf.ncpus = static_cast<int>(setup.workers);
    conf.ncuda = 0;
    conf.nopencl = 0;
    example::require(starpu_init(&conf) == 0, "StarPU did not start");

    for (std::size_t inputs = 0; inputs < codelets_.size(); ++inputs) {
      starpu_codelet& codelet = codelets_[inputs];
      starpu_codelet_init(&codelet);
      codelet.cpu_funcs[0] = kernel;
      codelet.nbuffers = static_cast<int>(inputs + 1);
      for (std::size_t i = 0; i <= inputs; ++i) codelet.modes[i] = i == 0 ? STARPU_RW : STARPU_R;
    }
    for (std::size_t i = 0; i < handles_.size(); ++i)
      starpu_variable_data_register(&handles_[i], STARPU_MAIN_RAM,
                                    reinterpret_cast<std::uintptr_t>(&setup.cells[i].value),
                                    sizeof(Cell::value));
  }

  ~StarPuRunner() override {
    for (auto* handle : handles_) starpu_data_unregister(handle);
    starpu_shutdown();
  }

  void run(std::span<const Step> steps) override {
    for (const Step& step : steps) {
      starpu_task* task = starpu_task_create();
      task->cl = &codelets_[step.input_count];
      task->cl_arg = const_cast<Step*>(&step);
      task->handles[0] = handles_[step.target];
      for (std::size_t i = 0; i < step.input_count; ++i)
        task->handles[i + 1] = handles_[step.inputs[i]];
      if (starpu_task_submit(task) != 0) throw std::runtime_error("StarPU refused a task");
    }
    starpu_task_wait_for_all();
  }

 private:
  ScratchDirectory home_;  ///< Keeps StarPU's calibration files out of the user's home.
  std::array<starpu_codelet, 4> codelets_{};
  std::vector<starpu_data_handle_t> handles_;
};

}  // namespace

std::unique_ptr<Runner> start_starpu(const Setup& setup) {
  return std::make_unique<StarPuRunner>(setup);
}

}  // namespace bench
