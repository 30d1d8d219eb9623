// Starting and stopping.
#include <algorithm>
#include <utility>

#include "base/lifecycle.hpp"
#include "cache.hpp"
#include "init/conf.hpp"
#include "mpi/library.hpp"
#include "reductions.hpp"
#include "session.hpp"

namespace plait::starpu::mpi {
namespace {

State* running = nullptr;
/// Workers look at it for as long as they live, so it lasts until the next runtime is made.
detail::Courier* courier = nullptr;
bool owns_mpi = false;
bool owns_runtime = false;

void free_courier(const starpu_conf& /*conf*/, Config& /*config*/) {
  delete std::exchange(courier, nullptr);
}

void note_start(State& state) { running = &state; }

void note_stop(State& /*state*/) {
  if (opened != nullptr) misuse("starpu_shutdown", "starpu_mpi_shutdown must come first");
  if (courier != nullptr) courier->stop();
  running = nullptr;
}

const Enlisted mpi_family{{Lifecycle::Stage::tasks, free_courier, note_start, note_stop}};

/// A message that starts or ends during this counts as a task, so the result is never too low.
std::uint64_t unfinished_tasks(const State& state) {
  const std::uint64_t posted = opened->traffic.posted;
  const std::uint64_t all = state.core.executor.progress.unfinished();
  const std::uint64_t messages = posted - std::min(posted, opened->traffic.ended.load());
  return all - std::min(all, messages);
}

void start_mpi(const char* call, int* argc, char*** argv, bool may_initialise, MPI_Comm comm) {
  if (opened != nullptr) misuse(call, "StarPU-MPI has been started already");
  if (comm == MPI_COMM_NULL) misuse(call, "the communicator is MPI_COMM_NULL");
  int flag = 0;
  MPI_Finalized(&flag);
  if (flag != 0) misuse(call, "MPI has been finalised, and cannot start again");
  MPI_Initialized(&flag);
  if (flag != 0) return;
  if (!may_initialise) misuse(call, "MPI is not initialised, and the call does not ask for that");
  MPI_Init_thread(argc, argv, MPI_THREAD_MULTIPLE, &flag);
  owns_mpi = true;
}

void close_session(const char* call) {
  if (opened == nullptr) return;
  opened->close(call);
  opened->traffic.print(opened->wire->rank);
  running->unfinished = nullptr;
  stop_cache();
  delete std::exchange(opened, nullptr);
}

void open_session(const char* call, MPI_Comm comm) {
  if (running == nullptr) misuse(call, "starpu_init has not been called");
  guarded(call, [&] {
    // StarPU too calls MPI from a thread of its own, whatever the level of threading.
    if (courier == nullptr) courier = new detail::Courier(running->core.executor, false);
    opened = new Session(running->core, *courier, comm);
  });
  if (!opened->wire->is_concurrent)
    warn(call, "MPI runs without MPI_THREAD_MULTIPLE; link libstarpumpi before the MPI library");
  opened->wire->before_finalize([] { close_session("MPI_Finalize"); });
  running->unfinished = unfinished_tasks;
  start_cache();
  start_reductions();
}

}  // namespace
}  // namespace plait::starpu::mpi

using namespace plait::starpu;
using namespace plait::starpu::mpi;

int starpu_mpi_init_conf(int* argc, char*** argv, int initialize_mpi, MPI_Comm comm,
                         starpu_conf* conf) {
  const char* const call = __func__;
  start_mpi(call, argc, argv, initialize_mpi != 0, comm);
  starpu_conf settings;
  starpu_conf_init(&settings);
  if (conf != nullptr) settings = *conf;
  settings.will_use_mpi = 1;
  guarded(call, [&] {
    settings.ncpus = cpu_worker_count(settings, plait::detail::find_neighbourhood(comm).cpus);
  });
  if (const int error = starpu_init(&settings)) return error;
  owns_runtime = true;
  open_session(call, comm);
  return 0;
}

int starpu_mpi_init_comm(int* argc, char*** argv, int initialize_mpi, MPI_Comm comm) {
  start_mpi("starpu_mpi_init", argc, argv, initialize_mpi != 0, comm);
  open_session("starpu_mpi_init", comm);
  return 0;
}

int starpu_mpi_init(int* argc, char*** argv, int initialize_mpi) {
  return starpu_mpi_init_comm(argc, argv, initialize_mpi, MPI_COMM_WORLD);
}

int starpu_mpi_initialize() { return starpu_mpi_init(nullptr, nullptr, 0); }

int starpu_mpi_initialize_extended(int* rank, int* world_size) {
  starpu_mpi_init(nullptr, nullptr, 1);
  *rank = starpu_mpi_world_rank();
  *world_size = starpu_mpi_world_size();
  return 0;
}

int starpu_mpi_shutdown() {
  if (running != nullptr && running->core.is_stranded()) return 0;
  int is_finalised = 0;
  MPI_Finalized(&is_finalised);
  if (is_finalised == 0) session(__func__);
  close_session(__func__);
  if (std::exchange(owns_mpi, false) && is_finalised == 0) MPI_Finalize();
  if (std::exchange(owns_runtime, false)) starpu_shutdown();
  return 0;
}

// MPI may stop locking as soon as its own function starts, so the runtime's threads leave it first.
int MPI_Finalize() {
  close_session(__func__);
  return PMPI_Finalize();
}

int starpu_mpi_shutdown_comm(MPI_Comm /*comm*/) { return starpu_mpi_shutdown(); }
