#include "policies.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <string>

#include "base/misuse.hpp"
#include "base/small_list.hpp"
#include "record.hpp"

namespace plait::starpu::mpi {
namespace {

using Selection = starpu_mpi_select_node_policy_func_t;

/// The fewest bytes travel. Of equal ranks, the lowest wins.
int with_most_data(int /*me*/, int /*ranks*/, starpu_data_descr* accesses, int count) {
  struct Stake {
    int rank;
    std::size_t bytes;
  };
  SmallList<Stake> stakes;
  for (const auto [handle, mode] : std::span(accesses, count)) {
    const int trips = std::popcount(static_cast<unsigned>(mode & STARPU_RW));
    if (trips == 0) continue;
    if (const int owner = record_of("starpu_mpi_task_insert", handle).owner; owner >= 0)
      stakes.push({owner, starpu_data_get_size(handle) * trips});
  }
  std::ranges::sort(stakes.all(), {}, &Stake::rank);
  Stake best{0, 0};
  Stake sum{0, 0};
  for (const Stake& stake : stakes.all()) {
    sum = {stake.rank, stake.bytes + (stake.rank == sum.rank ? sum.bytes : 0)};
    if (sum.bytes > best.bytes) best = sum;
  }
  return best.rank;
}

std::array<std::atomic<Selection>, 64> policies{with_most_data};
std::atomic<int> current{STARPU_MPI_NODE_SELECTION_MOST_R_DATA};

Selection policy_at(const char* call, int index) {
  const Selection policy =
      static_cast<std::size_t>(index) < policies.size() ? policies[index].load() : nullptr;
  if (policy == nullptr) misuse(call, "there is no node selection policy " + std::to_string(index));
  return policy;
}

}  // namespace

int choose_rank(const char* call, const Group& group, std::span<starpu_data_descr> accesses,
                int policy) {
  if (policy == STARPU_MPI_NODE_SELECTION_CURRENT_POLICY) policy = current;
  return policy_at(call, policy)(group.rank, group.size(), accesses.data(),
                                 static_cast<int>(accesses.size()));
}

}  // namespace plait::starpu::mpi

using namespace plait::starpu;
using namespace plait::starpu::mpi;

int starpu_mpi_node_selection_register_policy(Selection policy_func) {
  if (policy_func == nullptr) misuse(__func__, "the policy is null");
  for (std::size_t i = 0; i < policies.size(); ++i)
    if (Selection none = nullptr; policies[i].compare_exchange_strong(none, policy_func))
      return static_cast<int>(i);
  misuse(__func__, "there are " + std::to_string(policies.size()) + " policies already");
}

int starpu_mpi_node_selection_unregister_policy(int policy) {
  if (policy == STARPU_MPI_NODE_SELECTION_MOST_R_DATA) misuse(__func__, "the policy is predefined");
  policy_at(__func__, policy);
  policies[policy] = nullptr;
  return 0;
}

int starpu_mpi_node_selection_get_current_policy() { return current; }

int starpu_mpi_node_selection_set_current_policy(int policy) {
  policy_at(__func__, policy);
  current = policy;
  return 0;
}
