// The cluster graphs through StarPU-MPI's task insertion.
#include <starpu_mpi.h>

#include <array>
#include <cstdlib>
#include <vector>

#include "common/program.hpp"
#include "measure.hpp"
#include "scratch_directory.hpp"

namespace bench {
namespace {

void kernel(void** buffers, void* argument) {
  const Step& step = *static_cast<const Step*>(argument);
  const auto value = [&](std::size_t i) -> std::uint64_t& {
    return *reinterpret_cast<std::uint64_t*>(STARPU_VARIABLE_GET_PTR(buffers[i]));
  };
  std::uint64_t hash = mix(value(0), step.id + 1);
  for (std::size_t i = 1; i <= step.input_count; ++i) hash = mix(hash, value(i));
  value(0) = hash;
}

class StarPuRunner final : public Runner {
 public:
  explicit StarPuRunner(const Setup& setup) : handles_(setup.cells.size()) {
    starpu_codelet_init(&codelet_);
    codelet_.cpu_funcs[0] = kernel;
    codelet_.nbuffers = STARPU_VARIABLE_NBUFFERS;
    for (std::size_t i = 0; i < handles_.size(); ++i) {
      starpu_variable_data_register(&handles_[i], STARPU_MAIN_RAM,
                                    reinterpret_cast<std::uintptr_t>(&setup.cells[i].value),
                                    sizeof(Cell::value));
      starpu_mpi_data_register(handles_[i], static_cast<starpu_mpi_tag_t>(i),
                               static_cast<int>(i) % world_size());
    }
  }

  ~StarPuRunner() override {
    for (auto* handle : handles_) starpu_data_unregister(handle);
  }

  void run(std::span<const Step> steps) override {
    for (const Step& step : steps) {
      std::array<starpu_data_descr, 4> accesses{{{handles_[step.target], STARPU_RW}}};
      for (std::size_t i = 0; i < step.input_count; ++i)
        accesses[i + 1] = {handles_[step.inputs[i]], STARPU_R};
      example::require(
          starpu_mpi_task_insert(MPI_COMM_WORLD, &codelet_, STARPU_DATA_MODE_ARRAY, accesses.data(),
                                 static_cast<int>(step.input_count + 1), STARPU_CL_ARGS_NFREE,
                                 &step, sizeof step, 0) == 0,
          refusal_);
    }
    starpu_mpi_wait_for_all(MPI_COMM_WORLD);
  }

 private:
  const std::string refusal_ = "StarPU refused a task";
  starpu_codelet codelet_{};
  std::vector<starpu_data_handle_t> handles_;
};

void run(const Graphs& graphs) {
  const ScratchDirectory home;  // Keeps StarPU's calibration files out of the user's home.
  setenv("STARPU_HOME", home.path().c_str(), 1);
  for (const char* name : {"STARPU_SILENT", "STARPU_WORKERS_GETBIND"}) setenv(name, "1", 0);
  for (const char* name : {"STARPU_NCUDA", "STARPU_NOPENCL"}) setenv(name, "0", 0);
  int level = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &level);
  example::require(starpu_mpi_init_conf(nullptr, nullptr, 0, MPI_COMM_WORLD, nullptr) == 0,
                   "StarPU did not start");
  report_graphs([](const Setup& setup) { return std::make_unique<StarPuRunner>(setup); }, graphs);
  starpu_mpi_shutdown();
  MPI_Finalize();
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  bench::Graphs graphs{"starpu_mpi_task_insert", bench::times(4), 20'000};
  example::Program program("Times tasks through StarPU-MPI's API; run it under mpirun");
  graphs.add_options(program);
  return program.run(argc, argv, [&] { bench::run(graphs); });
}
