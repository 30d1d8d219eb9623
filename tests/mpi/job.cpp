// Jobs that need a launch of their own, since they end MPI or a process. The argument names one.
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <thread>

#include <plait/mpi.hpp>

namespace {

namespace mpi = plait::mpi;

/// Has every rank add 1 to a counter of rank 0's.
void count_ranks(mpi::Runtime& rt, const plait::Data<int>& counter) {
  rt.world().own(counter, 0);
  for (int rank = 0; rank < rt.world().size(); ++rank)
    rt.submit(
        {.at = rt.world().at(rank)}, [](int& count) { ++count; }, counter.update());
  rt.world().broadcast(counter);
}

/// Prints the error, and returns whether there was one.
bool is_refused(const std::function<void()>& call) {
  try {
    call();
    return false;
  } catch (const plait::Error& error) {
    std::printf("%s\n", error.what());
    return true;
  }
}

int finalise_first() {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &provided);
  int count = 0;
  mpi::Runtime rt({.cpu_workers = 1});
  const auto counter = rt.data(count);
  count_ranks(rt, counter);
  MPI_Finalize();
  const bool is_right = count == rt.world().size();
  rt.submit([](int& local) { local = -1; }, counter.write());
  rt.wait();
  const bool refuses =
      is_refused([&] { rt.world().own(counter, 0); }) && is_refused([] { mpi::Runtime again; });
  return is_right && count == -1 && refuses ? 0 : 1;
}

int use_a_single_thread() {
  MPI_Init(nullptr, nullptr);
  bool is_right = false;
  {
    int count = 0;
    mpi::Runtime rt({.cpu_workers = 2});
    const auto counter = rt.data(count);
    count_ranks(rt, counter);
    std::thread([&] { is_right = is_refused([] { mpi::Runtime elsewhere; }); }).join();
    rt.wait();
    // Plait is done with MPI, so the program may use it.
    MPI_Allreduce(MPI_IN_PLACE, &count, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    is_right = is_right && count == rt.world().size();
  }
  MPI_Finalize();
  return is_right ? 0 : 1;
}

std::optional<mpi::Runtime> global;

int keep_a_global_runtime() {
  int count = 0;
  global.emplace(plait::Config{.cpu_workers = 1});
  count_ranks(*global, global->data(count));
  global->wait();
  return count == global->world().size() ? 0 : 1;
}

int exit_in_a_task() {
  global.emplace(plait::Config{.cpu_workers = 1});
  const auto counter = global->world().own(global->variable(0), 1);
  global->submit([](int&) { std::exit(0); }, counter.update());
  global->wait();
  return 0;
}

/// Rank 1 ends while the others need it.
int lose_a_rank(std::string_view how) {
  mpi::Runtime rt({.cpu_workers = 1});
  const auto counter = rt.variable(0);
  count_ranks(rt, counter);
  rt.wait();
  if (rt.world().rank() == 1) {
    std::printf("rank 1 ends\n");
    std::fflush(stdout);
    if (how == "return") return 0;
    if (how == "exit") std::exit(0);
    if (how == "abort") std::abort();
    if (how == "throw") throw std::runtime_error("nobody catches this");

    static_cast<void>(std::raise(SIGKILL));
  }
  count_ranks(rt, counter);
  return is_refused([&] { rt.wait(); }) ? 1 : 0;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view job = argc == 2 ? argv[1] : "";
  if (job == "finalise") return finalise_first();
  if (job == "global") return keep_a_global_runtime();
  if (job == "task") return exit_in_a_task();
  if (job == "single") return use_a_single_thread();
  return lose_a_rank(job);
}
