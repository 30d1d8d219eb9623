// What the tests of a cluster share. They are written for four ranks on one machine.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include <plait/mpi.hpp>

#include "support/checks.hpp"
#include "support/testbed.hpp"

namespace plait::test {

#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
inline constexpr bool is_sanitised = true;
#else
inline constexpr bool is_sanitised = false;
#endif

/// Words in a value that is offered, and that the cache counts.
inline constexpr std::size_t large = 4096;

/// A testbed whose runtime is one of the ranks.
class Ranks : public Testbed {
 public:
  explicit Ranks(const mpi::Options& options = {}, const Config& config = {.cpu_workers = 2},
                 Hardware hardware = Hardware::cpu);

  /// Data that the runtime owns, and that a task on its owner fills.
  Vector<Word> filled(int owner, Word value, std::size_t size = 1);

  /// Collective: submits a task, waits, and returns a digit for each rank that has run it.
  std::string who_runs(const std::vector<Operand>& operands, Rank at = {});

  mpi::Runtime& rt;
  mpi::Communicator& world;
  const int rank;
};

/// The program's own collectives.
long sum_over_ranks(long value);
long largest_over_ranks(long value);

/// What this process has handed to MPI_Isend, as MPI's profiling interface shows.
long bytes_sent();
int highest_tag();

/// A counter that all ranks see at once, and that Plait knows nothing of. Making one is collective.
class Beacon {
 public:
  Beacon();
  Beacon(const Beacon&) = delete;
  Beacon& operator=(const Beacon&) = delete;
  ~Beacon();

  void raise() const { ++std::atomic_ref(*count_); }
  [[nodiscard]] long get() const { return std::atomic_ref(*count_); }
  void await(long count = 1) const;

 private:
  MPI_Win window_ = MPI_WIN_NULL;
  long* count_ = nullptr;
};

/// The ranks that give the same colour, in order. Making one is collective.
class Split {
 public:
  explicit Split(int colour) { MPI_Comm_split(MPI_COMM_WORLD, colour, 0, &comm); }
  Split(const Split&) = delete;
  Split& operator=(const Split&) = delete;
  ~Split() {
    if (comm != MPI_COMM_NULL) MPI_Comm_free(&comm);
  }

  MPI_Comm comm = MPI_COMM_NULL;
};

}  // namespace plait::test
