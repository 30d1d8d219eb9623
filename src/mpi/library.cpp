#include "mpi/library.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <vector>

#include <plait/error.hpp>

#include "base/cpu_count.hpp"

namespace plait::detail {
namespace {

std::atomic<int> users{0};
std::atomic<bool> is_ours{false};
std::atomic<pid_t> process{0};  ///< That of the users. A forked child is no rank.

bool is_finalized() {
  int finalized = 0;
  MPI_Finalized(&finalized);
  return finalized != 0;
}

void finalize(int status, void* /*unused*/) {
  if (status != 0 || process != getpid() || is_finalized()) return;
  if (users == 0) {
    if (is_ours) MPI_Finalize();
    return;
  }
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks == 1) return;
  // MPICH's launcher would kill the other ranks, and report success. glibc goes on with the
  // remaining exit handlers.
  std::fputs("plait: a rank has exited before its runtime ended, which ends the job\n", stderr);
  std::exit(EXIT_FAILURE);
}

// Before all static objects are made, so that it runs after one that holds a runtime has gone.
[[gnu::constructor(101)]] void finalize_at_exit() { on_exit(finalize, nullptr); }

}  // namespace

MpiUser::MpiUser() {
  const std::lock_guard lock(Wire::lock);
  if (is_finalized()) throw Error("MPI has been finalised, and cannot start again");
  int flag = 0;
  MPI_Initialized(&flag);
  if (flag == 0) {
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_MULTIPLE, &thread_level_);
    is_ours = true;
  }
  MPI_Query_thread(&thread_level_);
  MPI_Is_thread_main(&flag);
  if (flag == 0 && thread_level_ < MPI_THREAD_SERIALIZED)
    throw Error("only the thread that initialised MPI may use it; ask for MPI_THREAD_MULTIPLE");
  process = getpid();
  ++users;
}

MpiUser::~MpiUser() { --users; }

Neighbourhood find_neighbourhood(MPI_Comm ranks) {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  int index = 0;
  int count = 0;
  MPI_Comm_rank(machine, &index);
  MPI_Comm_size(machine, &count);
  const CpuMask own = program_cpus();
  std::vector<CpuMask> masks(static_cast<std::size_t>(count));
  MPI_Allgather(&own, sizeof own, MPI_BYTE, masks.data(), sizeof own, MPI_BYTE, machine);
  MPI_Comm_free(&machine);
  return {{static_cast<unsigned>(index), static_cast<unsigned>(count)},
          share_of_cpus(masks, static_cast<std::size_t>(index), cpu_quota())};
}

}  // namespace plait::detail
