// Without MPI, a program is the only rank of its job.
#include "mpi/wire.hpp"

namespace plait::detail {

std::unique_ptr<Wire> open_world() { return nullptr; }

}  // namespace plait::detail
