// The public face of a cluster.
#include <cmath>

#include <plait/mpi.hpp>

#include "base/settings.hpp"
#include "mpi/cluster.hpp"
#include "runtime/recording.hpp"
#include "runtime/submit.hpp"

namespace plait::mpi {
namespace {

using detail::Batch;
using detail::Membership;
using detail::Node;
using detail::Planner;

Config shared_out(Config config, const detail::Wire* wire) {
  if (wire == nullptr) return config;
  if (!config.device_share) config.device_share = wire->neighbourhood.share;
  return detail::complete(config, wire->neighbourhood.cpus);
}

Membership& open(const std::shared_ptr<Membership>& membership) {
  if (!membership->is_open) throw Error("the communicator's runtime is gone, or MPI is finalised");
  return *membership;
}

/// Carries out `act(batch, planner, reach)` as one step. A single rank has nothing to do.
template <class Act>
void step(const std::shared_ptr<Membership>& membership, const char* call, detail::Use use,
          Act act) {
  if (use.node == nullptr) throw Error(std::string(call) + " got an empty handle");
  if (!membership) return;
  Membership& member = open(membership);
  Planner& planner = *member.planner;
  detail::Cluster& cluster = cluster_of(member.core);
  {
    Batch batch(member.core);
    const detail::Reach& reach = cluster.reach(batch, call, use, &planner);
    if (planner.ranks == 1) return;
    cluster.activate();
    act(batch, planner, reach);
  }
  member.core.throttle.wait_for_room();
}

}  // namespace

Distribution block_cyclic(std::size_t run) {
  if (run == 0) throw Error("block_cyclic() needs runs of at least one part");
  return [run](std::size_t index, std::size_t /*parts*/, int ranks) {
    return static_cast<int>(index / run % static_cast<std::size_t>(ranks));
  };
}

Communicator::Communicator(Runtime& rt, std::unique_ptr<detail::Wire> wire, const Options& options)
    : rt_(rt) {
  if (!wire) return;
  rank_ = wire->rank;
  size_ = wire->size;
  detail::Core& core = detail::core_of(rt);
  if (!core.distributor) {
    core.distributor = std::make_unique<detail::Cluster>(core, *wire);
    wire->before_finalize([&core] { cluster_of(core).leave_all(); });
  }
  membership_ = cluster_of(core).join(std::move(wire), options.cache);
}

Communicator::~Communicator() {
  if (membership_ && membership_->is_open) cluster_of(membership_->core).leave(*membership_);
}

void Communicator::check_rank(int rank) const {
  if (membership_) open(membership_);
  if (rank < 0 || rank >= size_)
    throw Error("there is no rank " + std::to_string(rank) + " among " + std::to_string(size_));
}

Grid Communicator::completed(Grid grid) const {
  check_rank(0);
  if (grid.rows == 0 && grid.cols == 0)
    for (grid.cols = static_cast<int>(std::sqrt(size_)); size_ % grid.cols != 0;) --grid.cols;
  if (grid.rows == 0 && grid.cols > 0) grid.rows = size_ / grid.cols;
  if (grid.cols == 0 && grid.rows > 0) grid.cols = size_ / grid.rows;
  if (grid.rows <= 0 || grid.cols <= 0 || grid.rows > size_ / grid.cols)
    throw Error("a grid of " + std::to_string(grid.rows) + " by " + std::to_string(grid.cols) +
                " does not fit " + std::to_string(size_) + " ranks");
  return grid;
}

void Communicator::give(Node* node, int rank, bool has_value_there) {
  if (rank != every_rank) check_rank(rank);
  step(membership_, rank == every_rank ? "replicate()" : "own()", {node, Mode::read},
       [&](Batch& batch, Planner& planner, const detail::Reach& /*reach*/) {
         planner.give(batch, *node, rank, has_value_there);
       });
}

int Communicator::owner_of(Node* node) const {
  if (node == nullptr) throw Error("owner() got an empty handle");
  if (size_ == 1) return 0;
  Membership& member = open(membership_);
  const std::lock_guard lock(member.core.submit_lock);
  detail::check_handle(member.core, {node, Mode::read}, [] { return "owner()"; });
  if (const Node* owned = owned_at_or_above(*node)) {
    if (owned->sharing->planner == &*member.planner) return owned->sharing->owner;
    throw Error(describe(*node) + " has an owner in another communicator");
  }
  detail::Reach reach;
  reach.add({node, Mode::read});
  if (reach.pieces.empty()) return every_rank;
  throw Error(describe(*node) + " has no single owner: its memory is that of parts with owners");
}

Rank Communicator::at(int rank) const {
  check_rank(rank);
  if (size_ == 1) return {};
  cluster_of(membership_->core).activate();
  Rank named;
  named.code = membership_->planner->code_for(rank);
  return named;
}

Rank Communicator::at_owner(Node* node) const {
  const int rank = owner_of(node);
  if (rank == every_rank) throw Error("at() got data that has no owner");
  return at(rank);
}

void Communicator::bring(Node* node, int rank) {
  const char* const call = rank == every_rank ? "broadcast()" : "gather()";
  step(membership_, call, {node, Mode::read},
       [&](Batch& batch, Planner& planner, const detail::Reach& reach) {
         planner.use(batch, call, reach, rank);
       });
}

void Communicator::impose(Node* node, int root) {
  check_rank(root);
  step(membership_, "scatter()", {node, Mode::write},
       [&](Batch& batch, Planner& planner, const detail::Reach& reach) {
         if (reach.crosses_cuts)
           throw Error("scatter() got " + describe(*node) +
                       ", whose whole has owners in another cut");
         planner.impose(batch, reach, root);
       });
}

Task Communicator::exchange(detail::Use use, int peer, std::optional<std::uint64_t> tag) {
  const char* const call = use.mode == Mode::read ? "send()" : "receive()";
  check_rank(peer);
  if (!membership_) throw Error(std::string(call) + " needs a build with MPI");
  detail::Core& core = membership_->core;
  require_callable(core, call);
  Task task;
  bool check_room = false;
  {
    Batch batch(core);
    detail::check_handle(core, {use.node, Mode::read}, [&] { return call; });
    if (is_distributed(*use.node))
      throw Error(std::string(call) + " got " + describe(*use.node) +
                  ", which is distributed and so travels by itself");
    cluster_of(core).note_shared_work();
    task = membership_->planner->exchange(batch, use, peer, tag);
    check_room = core.throttle.is_due(detail::TaskRef(task.id));
  }
  if (check_room) core.throttle.wait_for_room();
  return task;
}

void Communicator::wait() {
  if (!membership_) return rt_.wait();
  cluster_of(open(membership_).core).wait(*membership_);
}

Runtime::Runtime(const Config& config, const Options& options)
    : Runtime(detail::open_world(), config, options) {}

Runtime::Runtime(std::unique_ptr<detail::Wire> wire, const Config& config, const Options& options)
    : plait::Runtime(shared_out(config, wire.get())), world_(*this, std::move(wire), options) {}

Runtime::~Runtime() {
  if (detail::Core& core = detail::core_of(*this); core.distributor) cluster_of(core).leave_all();
}

}  // namespace plait::mpi
