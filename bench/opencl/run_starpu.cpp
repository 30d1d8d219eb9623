// One OpenCL worker and no CPU worker, with an asynchronous codelet and tasks filled in directly.
#include <starpu.h>

#include <bit>
#include <cstdlib>
#include <optional>
#include <vector>

#include "common/program.hpp"
#include "mix_kernel.hpp"
#include "scratch_directory.hpp"

namespace bench {
namespace {

/// A task's one argument is its id, so the kernel is here. A process has one StarPU.
std::optional<MixKernel> kernel;

void enqueue(void** buffers, void* id) {
  cl_command_queue queue = nullptr;
  starpu_opencl_get_current_queue(&queue);
  kernel->enqueue(queue, reinterpret_cast<cl_mem>(STARPU_VARIABLE_GET_PTR(buffers[0])),
                  std::bit_cast<std::uint64_t>(id));
}

class Session {
 public:
  explicit Session(int device) {
    setenv("STARPU_HOME", home_.path().c_str(), 1);
    setenv("STARPU_SILENT", "1", 0);
    setenv("STARPU_WORKERS_GETBIND", "1", 0);
    // With CPU devices among them, StarPU numbers the devices as Plait does.
    setenv("STARPU_OPENCL_ON_CPUS", "1", 1);
    starpu_conf conf{};
    starpu_conf_init(&conf);
    conf.ncpus = 0;
    conf.ncuda = 0;
    conf.nopencl = 1;
    conf.use_explicit_workers_opencl_gpuid = 1;
    conf.workers_opencl_gpuid[0] = static_cast<unsigned>(device);
    example::require(starpu_init(&conf) == 0, "StarPU did not start");
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    kernel.reset();
    starpu_shutdown();
  }

 private:
  ScratchDirectory home_;
};

}  // namespace

void run_starpu(const Trial& trial) {
  const Session session(trial.device);
  cl_context context = nullptr;
  cl_device_id device = nullptr;
  starpu_opencl_get_context(trial.device, &context);
  starpu_opencl_get_device(trial.device, &device);
  example::require(device == device_id(trial.device), "StarPU has taken another device");
  kernel.emplace(context, device);

  starpu_codelet codelet{};
  starpu_codelet_init(&codelet);
  codelet.opencl_funcs[0] = enqueue;
  codelet.opencl_flags[0] = STARPU_OPENCL_ASYNC;
  codelet.nbuffers = 1;
  codelet.modes[0] = STARPU_RW;
  std::vector<starpu_data_handle_t> handles(trial.cells.size());
  for (std::size_t i = 0; i < handles.size(); ++i)
    starpu_variable_data_register(&handles[i], STARPU_MAIN_RAM,
                                  reinterpret_cast<std::uintptr_t>(&trial.cells[i]),
                                  sizeof(std::uint64_t));

  trial.measure([&] {
    trial.for_each_task([&](std::size_t cell, std::uint64_t id) {
      starpu_task* task = starpu_task_create();
      task->cl = &codelet;
      task->cl_arg = std::bit_cast<void*>(id);
      task->handles[0] = handles[cell];
      if (starpu_task_submit(task) != 0) throw plait::Error("StarPU refused a task");
    });
    starpu_task_wait_for_all();
  });
  for (auto* handle : handles) starpu_data_unregister(handle);
}

}  // namespace bench
