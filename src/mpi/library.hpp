// The life of the MPI library in this process.
#pragma once

#include <mpi.h>

#include "mpi/wire.hpp"

namespace plait::detail {

/// Keeps MPI initialised. If Plait did that, it finalises MPI at a successful exit with none of
/// these left. At any other exit the launcher then ends the job, where finalising would wait for
/// it.
class MpiUser {
 public:
  MpiUser();
  MpiUser(const MpiUser&) = delete;
  MpiUser& operator=(const MpiUser&) = delete;
  ~MpiUser();

  [[nodiscard]] int thread_level() const { return thread_level_; }

 private:
  int thread_level_ = MPI_THREAD_SINGLE;
};

/// Collective. Only the wire of a whole runtime finds out its neighbourhood.
std::unique_ptr<Wire> open_wire(MPI_Comm ranks, bool is_whole_runtime);

/// Collective.
Neighbourhood find_neighbourhood(MPI_Comm ranks);

}  // namespace plait::detail
