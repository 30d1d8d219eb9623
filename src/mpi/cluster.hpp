#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "mpi/ballot.hpp"
#include "mpi/courier.hpp"
#include "mpi/planner.hpp"
#include "runtime/distributor.hpp"

namespace plait::detail {

/// This rank's part in one communicator.
struct Membership {
  Membership(Core& owner, std::unique_ptr<Wire> transport);

  Core& core;
  std::unique_ptr<Wire> wire;
  Channel channel;
  std::optional<Planner> planner;
  Ballot ballot{};
  /// What the ranks are exchanging at a wait.
  enum class Round : std::uint8_t { none, ballot, audit } round = Round::none;
  bool has_disagreed = false;  ///< All ranks know it, so there are no more ballots.
  std::atomic<bool> is_open{true};
};

/// The communicators of one runtime. cluster.cpp routes each step to its planner, and ballots.cpp
/// has the waits.
class Cluster final : public Distributor {
 public:
  Cluster(Core& core, const Wire& world);

  /// Collective.
  std::shared_ptr<Membership> join(std::unique_ptr<Wire> wire, std::size_t cache);
  /// Waits for this rank's tasks. The rest goes on in the background, since a rank that has left
  /// early by mistake must go on to tell its other communicators.
  void leave(Membership& membership) noexcept;
  void leave_all() noexcept;

  /// Before the first step that concerns other ranks.
  void activate() { is_active_.store(true, std::memory_order_relaxed); }

  /// For a task that runs on one rank, a send or a receive. Submitting side only.
  void note_shared_work() { has_shared_work_ = true; }

  /// Starts a step on one handle: checks it, and ends the reductions in its way.
  const Reach& reach(Batch& batch, const char* call, Use use, const Planner* planner);

  void wait(Membership& membership);

  Task submit(const Submission& submission) override;
  [[nodiscard]] std::string where() const override { return " on rank " + std::to_string(rank_); }
  void wait(bool give_back) override;
  Task follow(Task task) override;
  void acquire(Batch& batch, Use use) override;
  void invalidate(Batch& batch, Node& node) override;
  void write_back(Batch& batch, Node& root) override;
  void drop(Batch& batch, Node& root) override;

 private:
  using Members = std::vector<std::shared_ptr<Membership>>;
  enum class Wait : std::uint8_t { drain, wait, leave };

  [[nodiscard]] Planner* planner_for(std::uint32_t code) const;
  Planner* planner_for(const Submission& submission);
  Task submit(const Submission& submission, Admission* admission);
  void merge_for(Batch& batch, const Planner* contributes);
  void require_outside_task(std::string_view who) const;

  std::optional<TaskError> finish_tasks(std::span<Membership* const> members, Wait kind);
  void wait(std::span<Membership* const> members, Wait kind);
  std::string describe_failure(Membership& membership, const std::optional<TaskError>& own);
  void start_leaving(std::span<Membership* const> members, bool stays_for_audit);
  void finish_leaving(bool waits);
  void report_if_unshared(const Membership& world) const;

  Core& core_;
  int rank_;
  bool is_concurrent_;
  std::size_t usual_cache_;
  Courier courier_;
  std::atomic<bool> is_active_{false};
  std::atomic<std::uint32_t> passed_by_{0};  ///< Tasks of which this rank was a bystander.

  // Guarded by the submit lock.
  std::uint32_t numbered_ = 0;  ///< Those of `passed_by_` that the tasks' numbers count.
  bool has_shared_work_ = false;
  Reach reach_;
  std::vector<Planner*> planners_;  ///< By number.

  std::mutex mutex_;  ///< For waits, joining and leaving. It comes before all other locks.
  Members members_;
  std::uint32_t last_number_ = 0;
};

inline Cluster& cluster_of(Core& core) { return static_cast<Cluster&>(*core.distributor); }

}  // namespace plait::detail
