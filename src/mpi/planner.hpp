#pragma once

#include <atomic>
#include <bit>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include <plait/mpi.hpp>

#include "mpi/audit.hpp"
#include "mpi/cache.hpp"
#include "mpi/post.hpp"
#include "mpi/reach.hpp"

namespace plait::detail {

class Admission;

/// `Rank::code` and `Task::rank`: a communicator's number from 1 on, then a rank.
inline constexpr unsigned rank_bits = 20;
inline int rank_in(std::uint32_t code) { return static_cast<int>(code % (1U << rank_bits)); }

/// Works out which messages each step of the program calls for, within one communicator.
///
/// Every rank does so for every step, and adds only its own ends. Each message is between tasks of
/// earlier steps and tasks of later ones, so the ranks' graphs together have no cycle. planner.cpp
/// has the tasks, ownership.cpp the changes of owner, and reductions.cpp what its name says.
/// Submitting side only.
class Planner {
 public:
  Planner(const Core& core, Channel& channel, int own_rank, int all_ranks, std::uint32_t number,
          std::size_t budget);

  [[nodiscard]] std::uint32_t code_for(int member) const {
    return number_ << rank_bits | static_cast<std::uint32_t>(member);
  }

  /// The short way for a task that the owner of its outputs runs, if all its data is other ranks'.
  /// Returns that owner's code, or 0 if the task is not such a one.
  static std::uint32_t stand_by(const Core& core, const Submission& submission);

  /// The rank that runs a task, or every_rank.
  int place(const Reach& reach, const TaskOptions* options);

  /// A task that this rank runs has an admission, unless it is plain.
  Task submit(Batch& batch, const Submission& submission, const Reach& reach, int executor,
              Admission* admission);

  /// Steps that run no task. `where` is every_rank for one that writes, and all write alike.
  void use(Batch& batch, std::string_view call, const Reach& reach, int where);
  void impose(Batch& batch, const Reach& reach, int root);
  Task follow(Batch& batch, Task task);
  void invalidate(const Reach& reach);
  void give(Batch& batch, Node& node, int owner, bool has_value_there);

  Task exchange(Batch& batch, Use use, int peer, std::optional<std::uint64_t> tag);

  /// Ends a reduction as a step, or else at a time that may differ between the ranks.
  void merge(Batch& batch, Sharing& sharing, bool is_step);
  /// Ends the reduction, if any, that has a message with this id. A peer that awaits one has
  /// dropped its handle, or is waiting for all.
  void merge_on_request(Batch& batch, std::uint64_t id);
  /// Before a part meets its siblings in their whole, to which it might pass on an old failure.
  void discard_if_stale(Batch& batch, Sharing& sharing);
  void dissolve(Sharing& sharing);
  void dissolve_all(Batch& batch);

  /// Ends all reductions. Ranks in waits of different kinds disagree.
  void begin_wait(Batch& batch, std::uint64_t kind);
  /// No task is left, so nothing more will be sent by hand either.
  void seal() { is_sealed_ = true; }
  void end_wait(bool keeps_copies);
  [[nodiscard]] bool has_passed(std::uint64_t step) const;

  [[nodiscard]] std::uint64_t steps() const { return steps_.load(std::memory_order_acquire); }
  [[nodiscard]] std::uint64_t hash() const { return hash_; }

  const int rank;
  const int ranks;
  const std::unique_ptr<Audit> audit;  ///< Only under PLAIT_CHECK.

 private:
  static std::uint64_t fold(std::uint64_t digest, const Sharing& sharing, Mode mode) {
    return std::rotl(digest, 23) + (sharing.id << 3 | static_cast<unsigned>(mode));
  }
  static std::uint64_t digest_of(const Reach& reach);

  void count_step(std::string_view subject, std::uint64_t digest, int where) {
    for (const char letter : subject)
      digest = std::rotl(digest, 7) ^ static_cast<unsigned char>(letter);
    bump(steps_);
    hash_ = mix(hash_, digest + (static_cast<std::uint64_t>(where) << 32) + steps());
  }
  void begin(std::string_view subject, std::uint32_t number, std::uint64_t digest, int where,
             Origin origin = {});
  void begin(std::string_view call, const Reach& reach, int where);
  void note_step(int where, Origin origin);
  void note_task(Batch& batch, std::span<const Use> uses, const Reach& reach, int executor);
  [[nodiscard]] Label label() const { return {hash_, steps()}; }
  void pass(Batch& batch, Node& node, int from, int to);
  /// Notes that a rank gets a copy, and returns from whom: itself, if it needs none.
  int route(const Piece& piece, int to);
  /// Does that for a bystander, unless it may have to pass a value on.
  bool follow_copies(std::span<const Use> uses, int executor);
  void fetch(Batch& batch, const Piece& piece, int to);
  void fetch_for_all(Batch& batch, const Piece& piece);
  void hold(Sharing& sharing, int holder);
  void write_back(Batch& batch, const Piece& piece, int from);
  void return_results(Batch& batch, const Reach& reach, int from);
  void trim(Batch& batch);
  template <class Counts>
  int heaviest_owner(const Reach& reach, Counts counts);
  std::span<const Task> follow_all(Batch& batch, std::span<const Task> tasks, int executor);

  Sharing& create(Node& node, int owner, bool is_blank);
  void vacate_unless(Batch& batch, Node& node, int owner);
  void migrate(Batch& batch, Sharing& sharing, int owner);
  void unite(Batch& batch, Node& node, int owner, bool has_value_there);
  void isolate(Batch& batch, Node& node);

  void contribute(Batch& batch, Node& node, int contributor);

  const Core& core_;
  std::uint32_t number_;
  std::atomic<std::uint64_t> steps_{0};
  std::uint64_t hash_ = 0x243f6a8885a308d3;
  bool is_waiting_ = false;
  bool is_sealed_ = false;
  Cache cache_;
  Post post_;
  std::vector<std::shared_ptr<Sharing>> sharings_;
  std::vector<Sharing*> reductions_;
  std::vector<std::size_t> weights_;  ///< By rank; all zero between calls.
  std::vector<Task> after_;
};

}  // namespace plait::detail
