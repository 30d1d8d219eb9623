// The graphs through StarPU's API. This is built against StarPU, and against Plait's adapter.
#include <starpu.h>

#include <array>
#include <stdexcept>
#include <vector>

#include "runner.hpp"
#include "starpu_start.hpp"

namespace bench {
namespace {

/// The argument of a task is its step, which StarPU neither copies nor frees. A kernel has no
/// other way to the setup, and a process has one StarPU.
Setup current;

void kernel(void** /*buffers*/, void* step) {
  // With CPU workers only, StarPU's buffers are the program's cells.
  execute(*static_cast<const Step*>(step), current.cells.data(), current.rounds);
}

template <std::size_t... Input>
void inserted_kernel(void** buffers, void* values) {
  const auto cell = [&](std::size_t i) -> Cell& {
    return *reinterpret_cast<Cell*>(STARPU_VARIABLE_GET_PTR(buffers[i]));
  };
  std::uint32_t id = 0;
  starpu_codelet_unpack_args(values, &id);
  Work{id, current.rounds}(cell(0), cell(Input)...);
}
constexpr std::array inserted_kernels{inserted_kernel<>, inserted_kernel<1>, inserted_kernel<1, 2>,
                                      inserted_kernel<1, 2, 3>};

/// Has one codelet for each number of inputs. It inserts tasks, with the step's id as a value, or
/// it fills them in directly, which StarPU does faster.
class StarPuRunner final : public Runner {
 public:
  StarPuRunner(const Setup& setup, bool inserts) : inserts_(inserts), handles_(setup.cells.size()) {
    current = setup;
    start_starpu_on_cpus(setup.workers);

    for (std::size_t inputs = 0; inputs < codelets_.size(); ++inputs) {
      starpu_codelet& codelet = codelets_[inputs];
      starpu_codelet_init(&codelet);
      codelet.cpu_funcs[0] = inserts ? inserted_kernels[inputs] : kernel;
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
    for (const Step& step : steps)
      if ((inserts_ ? insert(step) : submit(step)) != 0)
        throw std::runtime_error("StarPU refused a task");
    starpu_task_wait_for_all();
  }

 private:
  int submit(const Step& step) {
    starpu_task* task = starpu_task_create();
    task->cl = &codelets_[step.input_count];
    task->cl_arg = const_cast<Step*>(&step);
    task->handles[0] = handles_[step.target];
    for (std::size_t i = 0; i < step.input_count; ++i)
      task->handles[i + 1] = handles_[step.inputs[i]];
    return starpu_task_submit(task);
  }

  int insert(const Step& step) {
    // The list ends at the first input that the step does not have.
    const auto mode = [&](std::size_t i) { return i < step.input_count ? int{STARPU_R} : 0; };
    const auto input = [&](std::size_t i) {
      return handles_[i < step.input_count ? step.inputs[i] : 0];
    };
    return starpu_task_insert(&codelets_[step.input_count], STARPU_VALUE, &step.id, sizeof step.id,
                              STARPU_RW, handles_[step.target], mode(0), input(0), mode(1),
                              input(1), mode(2), input(2), 0);
  }

  bool inserts_;
  std::array<starpu_codelet, 4> codelets_{};
  std::vector<starpu_data_handle_t> handles_;
};

}  // namespace

Runner* start_starpu_probe(const Setup& setup, bool inserts) {
  return new StarPuRunner(setup, inserts);
}

}  // namespace bench
