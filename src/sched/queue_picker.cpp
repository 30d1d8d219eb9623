#include "sched/queue_picker.hpp"

#include <algorithm>

#include "sched/extras.hpp"

namespace plait::detail {
namespace {

// Brief kernels gain nothing from running side by side, and waiting for a few too many of them
// costs next to nothing. So they share a queue, and need no events of their own.
constexpr Queue brief_queue = first_compute_queue;
constexpr Queue first_ordinary_queue = brief_queue + 1;

constexpr std::uint64_t longest_unrecorded = 128;

/// Whether a task replaces every mark of the one before it, so that nothing can come to wait for
/// that one alone.
bool supersedes(std::span<const Use> now, std::span<const Use> before) {
  return before.size() <= 16 && std::all_of(before.begin(), before.end(), [&](const Use& old) {
           return std::any_of(now.begin(), now.end(), [&](const Use& use) {
             return use.node == old.node && (changes_value(use.mode) || !changes_value(old.mode));
           });
         });
}

}  // namespace

bool QueuePicker::waits_only_for(const TaskNode& task, Queue queue) const {
  const Timeline& timeline = site_.timeline;
  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    const auto [node, mode] = task.use(i);
    if (is_private(mode)) continue;
    const Replica* replica = Coherence::replica(*node, site_.id);
    if (replica == nullptr || !replica->valid) return false;
    for (Queue other = 0; other < queue_count; ++other)
      if (other != queue && (changes_value(mode) || other == replica->written.queue) &&
          !timeline.reached(
              other, changes_value(mode) ? replica->block.used[other] : replica->written.ticket))
        return false;
  }
  return true;
}

std::optional<Queue> QueuePicker::take(const TaskNode& task, bool brief) {
  const Timeline& timeline = site_.timeline;
  Queue first = task.priority > 0 ? first_urgent_queue : first_ordinary_queue;
  Queue end = task.priority > 0 ? queue_count : first_urgent_queue;
  if (streams_ != 0) {
    const int tied = extras_of(task).place.stream;
    first = first_ordinary_queue + std::max(tied, 0);
    end = first + (tied < 0 ? streams_ : 1);
  }
  const auto backlog = [&](Queue queue) {
    return timeline.issued(queue) - timeline.finished(queue);
  };

  Queue picked = end;
  if (brief && streams_ == 0 && task.priority <= 0 && !is_taken(brief_queue) &&
      waits_only_for(task, brief_queue))
    picked = brief_queue;
  // Following the last writer of an output in its queue needs no event.
  for (std::uint32_t i = 0; i < task.use_count && picked == end; ++i) {
    const auto [node, mode] = task.use(i);
    const Replica* replica =
        is_private(mode) || mode == Mode::read ? nullptr : Coherence::replica(*node, site_.id);
    if (replica == nullptr) continue;
    const auto [ticket, device, queue] = replica->written;
    if (queue >= first && queue < end && !is_taken(queue) && ticket == timeline.issued(queue))
      picked = queue;
  }
  if (picked == end)
    for (Queue queue = first; queue < end; ++queue)
      if (!is_taken(queue) && (picked == end || backlog(queue) < backlog(picked))) picked = queue;
  if (picked == end) return std::nullopt;
  taken_ |= 1U << picked;
  brief_run_[picked] = brief && streams_ != 0 ? brief_run_[picked] + 1 : 0;
  return picked;
}

void QueuePicker::append(Queue queue, std::span<const Use> uses) {
  if (site_.timeline.unrecorded(queue) >= longest_unrecorded ||
      (queue != brief_queue && brief_run_[queue] < 2 && !supersedes(uses, last_uses_[queue])))
    site_.timeline.record(queue);
  if (queue != brief_queue) last_uses_[queue].assign(uses.begin(), uses.end());
}

void QueuePicker::record_tails(bool all) {
  Timeline& timeline = site_.timeline;
  for (Queue queue = first_compute_queue; queue < queue_count; ++queue)
    if (all || timeline.unrecorded(queue) == timeline.issued(queue) - timeline.finished(queue))
      timeline.record(queue);
}

}  // namespace plait::detail
