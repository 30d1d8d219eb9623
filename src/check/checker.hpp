// PLAIT_CHECK on the CPU.
//
// The real run of a kernel is never disturbed: no page is protected and no value is changed for it.
// Its read accesses are hashed before and after. All else is found by a rehearsal, in a copy of the
// process as it was just before the real run. Only the kernel runs there, so whatever happens to
// memory is its doing, however busy the submitter and the other workers are.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>

#include "base/spin_lock.hpp"
#include "check/call.hpp"
#include "check/spans.hpp"
#include "graph/task_pool.hpp"

namespace plait::detail {

class Sandbox;

/// True in the copy of the process.
inline bool is_rehearsing = false;
/// There: stops the kernel, which is about to make other code of the program run.
void end_rehearsal();

/// Larger data is hashed only for the tasks, or the seals, that are sampled.
inline constexpr std::size_t always_hashed = 256 << 10;
/// Returns nothing if the system refuses.
std::optional<std::uint64_t> fingerprint(const Spans& memory);

class Checker {
 public:
  Checker(bool rehearses_all, const TaskPool& pool, SpinLock& submit_lock)
      : rehearses_all_(rehearses_all), pool_(pool), submit_lock_(submit_lock) {}
  Checker(const Checker&) = delete;
  Checker& operator=(const Checker&) = delete;
  /// Says on standard error how many tasks were not checked in full, if any.
  ~Checker();

  // For the submitting side.
  void watch(const Node& root) { roots_.insert(&root); }
  void forget(const Node& root) { roots_.erase(&root); }
  [[nodiscard]] const std::unordered_set<const Node*>& roots() const { return roots_; }

  /// Whether the n-th of a series, counted from 1, is among those to examine in full.
  [[nodiscard]] bool samples(std::uint64_t nth) const;
  /// Counts a task, and says whether it is among those to examine in full.
  bool chooses(Origin origin, const void* kind);

  /// Calls the kernel, and then throws an Error if it has broken its declaration.
  void run(const CheckedCall& call);

 private:
  [[nodiscard]] std::string rehearse(const CheckedCall& call, Sandbox& sandbox) const;
  void weigh(const CheckedCall& call, const std::string& verdict);

  bool rehearses_all_;
  const TaskPool& pool_;
  SpinLock& submit_lock_;
  std::unordered_set<const Node*> roots_;
  std::atomic<std::uint64_t> calls_{0};
  std::atomic<std::uint64_t> passed_over_{0};
  std::atomic<std::uint64_t> failed_{0};
  std::atomic<std::uint64_t> cut_short_{0};
  std::atomic<std::uint64_t> unhashed_{0};
};

/// The operands of a task whose kernel gets these views.
std::vector<CheckedCall::Operand> operands_of(const TaskNode& task, void* const* views);

}  // namespace plait::detail
