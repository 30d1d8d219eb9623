// The short way for a task that has nothing to do with this rank. In a large job, most are such.
//
// It takes no lock. It changes only the task's own handles and what the one thread that makes a
// communicator's steps has to itself; other threads read just the count of steps.
#pragma once

#include "mpi/planner.hpp"
#include "runtime/submit.hpp"

namespace plait::detail {

inline std::uint32_t Planner::stand_by(const Core& core, const Submission& submission) {
  const TaskOptions* const options = submission.options;
  const std::span<const Use> uses = submission.uses;
  if (options != nullptr && (options->at.code != 0 || !options->after.empty())) return 0;
  if (uses.empty() || uses[0].node == nullptr || uses[0].node->sharing == nullptr) return 0;
  Planner& planner = *uses[0].node->sharing->planner;
  const int rank = planner.rank;

  Sharing* output = nullptr;
  std::uint64_t digest = 0;
  std::size_t sizes = 0;
  for (const auto [node, mode] : uses) {
    Sharing* const sharing = node != nullptr ? node->sharing : nullptr;
    if (sharing == nullptr || sharing->planner != &planner || sharing->owner == rank ||
        sharing->is_reducing || mode >= Mode::reduce)
      return 0;
    if (mode != Mode::read) {
      if (output != nullptr && output->owner != sharing->owner) return 0;
      output = sharing;
    }
    digest = fold(digest, *sharing, mode);
    sizes |= sharing->bytes;
  }
  if (output == nullptr || &planner.core_ != &core || core.executor.is_own_thread()) return 0;

  const int executor = output->owner;
  if (sizes >= Sharing::least_large && !planner.follow_copies(uses, executor)) return 0;
  planner.count_step(name_of(submission), digest, executor);
  for (const auto [node, mode] : uses)
    if (mode != Mode::read) node->sharing->note_change();
  return planner.code_for(executor);
}

}  // namespace plait::detail
