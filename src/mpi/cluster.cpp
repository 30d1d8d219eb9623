#include "mpi/cluster.hpp"

#include <unistd.h>

#include <algorithm>

#include "mpi/bystander.hpp"
#include "mpi/clocks.hpp"
#include "runtime/recording.hpp"
#include "runtime/submit.hpp"

namespace plait::detail {
namespace {

constexpr std::uint32_t most_communicators = (1U << (32 - rank_bits)) - 1;

std::size_t usual_cache(Share share) {
  const auto memory = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  return std::min(memory / 8 / share.count, std::size_t{1} << 30);
}

void end_reductions(Batch& batch, Node& root) {
  for_each_sharing(root, [&](Sharing& sharing) {
    if (sharing.is_reducing) sharing.planner->merge(batch, sharing, false);
  });
}

}  // namespace

Membership::Membership(Core& owner, std::unique_ptr<Wire> transport)
    : core(owner),
      wire(std::move(transport)),
      channel(core.executor, *wire, [this](std::uint64_t step, std::uint64_t id) {
        Batch batch(core);
        if (planner) planner->merge_on_request(batch, id);
        return planner && planner->has_passed(step);
      }) {}

Cluster::Cluster(Core& core, const Wire& world)
    : core_(core),
      rank_(world.rank),
      is_concurrent_(world.is_concurrent),
      usual_cache_(usual_cache(world.neighbourhood.share)),
      courier_(core.executor, world.is_funnelled),
      planners_(most_communicators + 1) {}

std::shared_ptr<Membership> Cluster::join(std::unique_ptr<Wire> wire, std::size_t cache) {
  const std::lock_guard lock(mutex_);
  finish_leaving(false);
  if (members_.size() == most_communicators || wire->size > 1 << rank_bits)
    throw Error("a runtime has at most 4,095 communicators of at most 1,048,576 ranks");
  const auto& member = members_.emplace_back(std::make_shared<Membership>(core_, std::move(wire)));
  courier_.add(member->channel);
  align_traces(courier_, member->channel, *member->wire, core_.tracer.get());
  std::int64_t inverse = -static_cast<std::int64_t>(
      std::min<std::size_t>(cache != 0 ? cache : usual_cache_, INT64_MAX));
  courier_.maximise(member->channel, {&inverse, 1});

  const std::lock_guard submitting(core_.submit_lock);
  do last_number_ = last_number_ % most_communicators + 1;
  while (planners_[last_number_] != nullptr);
  planners_[last_number_] =
      &member->planner.emplace(core_, member->channel, member->wire->rank, member->wire->size,
                               last_number_, static_cast<std::size_t>(-inverse));
  return member;
}

Planner* Cluster::planner_for(std::uint32_t code) const { return planners_[code >> rank_bits]; }

void Cluster::require_outside_task(std::string_view who) const {
  if (core_.executor.is_own_thread())
    throw Error(std::string(who) +
                " concerns other ranks, which cannot follow what a task does; only the program's "
                "own thread may use distributed data");
}

/// Fills `reach_`. Returns null if the task concerns no other rank.
inline Planner* Cluster::planner_for(const Submission& submission) {
  const auto who = [&] {
    return describe_task(name_of(submission), core_.submissions + 1, submission.origin);
  };
  reach_.clear();
  for (const Use& use : submission.uses) {
    if (use.node == nullptr || use.node->core != &core_ || use.mode >= Mode::reduce) [[unlikely]]
      check_handle(core_, use, who);
    reach_.add(use);
  }

  Planner* planner = nullptr;
  const auto involve = [&](Planner* other) {
    if (planner != nullptr && other != nullptr && other != planner) [[unlikely]]
      throw Error(who() + " involves two communicators");
    if (other != nullptr) planner = other;
  };
  for (const Piece& piece : reach_.pieces) involve(piece.sharing->planner);
  if (const TaskOptions* options = submission.options) {
    for (const Task& before : options->after) {
      if (before.rank != 0 && before.runtime != core_.id)
        throw Error(who() + " comes after a task of another runtime");
      involve(planner_for(before.rank));
    }
    Planner* const named = planner_for(options->at.code);
    if (options->at.code != 0 && (named == nullptr || rank_in(options->at.code) >= named->ranks))
      throw Error(who() +
                  " is tied to a rank of a communicator that is gone, or another runtime's");
    involve(named);
  }
  if ((planner != nullptr || !reach_.unmerged.empty()) && core_.executor.is_own_thread())
      [[unlikely]]
    require_outside_task(who());
  return planner;
}

/// Ends the reductions in the step's way, but for those that it adds to in this communicator.
inline void Cluster::merge_for(Batch& batch, const Planner* contributes) {
  for (Node* const node : reach_.reduced)
    if (node->sharing != nullptr && node->sharing->planner != contributes)
      reach_.unmerged.push_back(node);
  for (Node* const node : reach_.unmerged)
    if (Sharing* const open = node->sharing; open != nullptr && open->is_reducing)
      open->planner->merge(batch, *open, true);
}

Task Cluster::submit(const Submission& submission) {
  if (!is_active_.load(std::memory_order_relaxed)) return {};
  // An audit notes every step.
  const std::uint32_t code = core_.checker ? 0 : Planner::stand_by(core_, submission);
  if (code == 0) return submit(submission, nullptr);
  bump(passed_by_);
  return {0, core_.id, code};
}

Task Cluster::submit(const Submission& submission, Admission* admission) {
  Task task;
  bool check_room = false;
  bool needs_admission = false;
  {
    Batch batch(core_);
    const std::uint32_t passed_by = passed_by_.load(std::memory_order_relaxed);
    core_.submissions += passed_by - std::exchange(numbered_, passed_by);
    Planner* const planner = planner_for(submission);
    const int executor =
        planner != nullptr ? planner->place(reach_, submission.options) : mpi::every_rank;
    needs_admission = planner != nullptr && admission == nullptr && !is_plain(submission) &&
                      (executor == planner->rank || executor == mpi::every_rank);
    // The second round has to find things as the other ranks do in their only one.
    if (!needs_admission) {
      merge_for(batch, executor == mpi::every_rank ? nullptr : planner);
      if (planner == nullptr) return {};
      note_shared_work();
      task = planner->submit(batch, submission, reach_, executor, admission);
    }
    check_room = core_.throttle.is_due({core_.executor.pool.generation(), 0, Phase::done});
  }
  if (needs_admission) {
    Admission made(core_, submission);
    task = submit(submission, &made);
  }
  if (check_room) core_.throttle.wait_for_room();
  return task;
}

const Reach& Cluster::reach(Batch& batch, const char* call, Use use, const Planner* planner) {
  require_outside_task(call);
  require_callable(core_, call);
  check_handle(core_, {use.node, Mode::read}, [&] { return call; });
  reach_.clear();
  reach_.add(use);
  for (const Piece& piece : reach_.pieces)
    if (piece.sharing->planner !=
        (planner != nullptr ? planner : reach_.pieces[0].sharing->planner))
      throw Error(std::string(call) + " got " + describe(*use.node) +
                  ", which has an owner in another communicator");
  merge_for(batch, nullptr);
  return reach_;
}

Task Cluster::follow(Task task) {
  if (task.runtime != core_.id) throw Error("wait(task) got a task of another runtime");
  Batch batch(core_);
  Planner* const planner = planner_for(task.rank);
  return planner != nullptr ? planner->follow(batch, task) : task;
}

void Cluster::acquire(Batch& batch, Use use) {
  if (const Reach& found = reach(batch, "acquire()", use, nullptr); !found.pieces.empty())
    found.pieces[0].sharing->planner->use(batch, "acquire()", found, mpi::every_rank);
}

void Cluster::invalidate(Batch& batch, Node& node) {
  const Reach& found = reach(batch, "invalidate()", {&node, Mode::write}, nullptr);
  if (found.crosses_cuts)
    throw Error("invalidate() got " + describe(node) + ", whose whole has owners in another cut");
  if (!found.pieces.empty()) found.pieces[0].sharing->planner->invalidate(found);
}

// Parts that outlive their whole may go on with their reductions.
void Cluster::write_back(Batch& batch, Node& root) {
  if (root.referenced_below == 1) return end_reductions(batch, root);
  for_each_sharing(root,
                   [&](Sharing& sharing) { sharing.planner->discard_if_stale(batch, sharing); });
}

void Cluster::drop(Batch& batch, Node& root) {
  end_reductions(batch, root);
  for_each_sharing(root, [](Sharing& sharing) { sharing.planner->dissolve(sharing); });
}

}  // namespace plait::detail
