#include "traffic.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <mutex>
#include <numeric>

#include "base/environment.hpp"
#include "session.hpp"

namespace plait::starpu::mpi {

Traffic::Traffic(int ranks)
    : is_on(number_from("STARPU_MPI_STATS").value_or(number_from("STARPU_COMM_STATS").value_or(0)) >
            0),
      bytes_to(ranks) {}

void Traffic::print(int rank) const {
  if (!was_on) return;
  std::fprintf(stderr, "[starpu_comm_stats][%d] TOTAL:\t%zu B in %" PRIu64 " sends\n", rank,
               std::accumulate(bytes_to.begin(), bytes_to.end(), std::size_t{0}), sends);
  for (std::size_t peer = 0; peer < bytes_to.size(); ++peer)
    if (bytes_to[peer] != 0)
      std::fprintf(stderr, "[starpu_comm_stats][%d:%zu]\t%zu B\n", rank, peer, bytes_to[peer]);
}

}  // namespace plait::starpu::mpi

using namespace plait::starpu::mpi;
using plait::detail::Wire;

void starpu_mpi_comm_stats_enable() {
  Traffic& traffic = session(__func__).traffic;
  const std::lock_guard lock(Wire::lock);
  traffic.is_on = traffic.was_on = true;
}

void starpu_mpi_comm_stats_disable() {
  Traffic& traffic = session(__func__).traffic;
  const std::lock_guard lock(Wire::lock);
  traffic.is_on = false;
}

void starpu_mpi_comm_stats_retrieve(size_t* comm_stats) {
  const Traffic& traffic = session(__func__).traffic;
  const std::lock_guard lock(Wire::lock);
  std::ranges::copy(traffic.bytes_to, comm_stats);
}
