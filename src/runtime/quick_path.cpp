// Submits a plain task whose handles all need nothing but an edge. This is the whole cost of most
// submissions, so each function is compiled flat, and apart from the others to keep its registers.
#include <mutex>

#include "runtime/recording.hpp"
#include "runtime/submit.hpp"

namespace plait::detail {

bool is_plain(const Submission& submission) {
  const TaskType& type = *submission.type;
  const TaskOptions* const options = submission.options;
  if (type.run == nullptr || type.items != nullptr) return false;
  if (options == nullptr) return type.devices.empty();
  return options->priority == 0 && options->after.empty() && options->on.backend == nullptr &&
         !options->on.blocks && options->on.crew == nullptr && !options->group.state &&
         !options->prologue && !options->epilogue && (type.devices.empty() || options->on.cpu_only);
}

namespace {

constexpr unsigned group_flags = privates | commutes | coherent;

/// The flags for an access that only joins the commuters or reducers before it, or else 0.
[[gnu::noinline]] unsigned flags_to_join(const Node& node, Mode mode) {
  if (!node.order.is_group(mode) || !needs_only_edges(node) || usable_level(node) != Level::write)
    return 0;
  if (mode == Mode::commute) return commutes | coherent;
  return mode == Mode::reduce && reducer_for(node).get() == node.reducer_in_use ? unsigned{privates}
                                                                                : 0;
}

/// Adds to `flags` what the use calls for.
bool is_quick(const Core& core, Use use, unsigned& flags) {
  if (use.node == nullptr || use.node->core != &core) return false;
  if ((use.node->quick_modes & bit(use.mode)) != 0) [[likely]]
    return true;
  const unsigned more = flags_to_join(*use.node, use.mode);
  flags |= more;
  return more != 0;
}

TaskSpec plain_spec(const Core& core, const Submission& submission, unsigned flags) {
  return {.type = submission.type,
          .closure = submission.closure,
          .uses = submission.uses,
          .name = name_of(submission),
          .origin = submission.origin,
          .flags = flags & group_flags,
          .number = core.submissions + 1};
}

/// Returns false if that is not possible on the quick path.
[[gnu::noinline]] bool shorten_group(Executor& executor, AccessOrder& order) {
  if (!executor.cpu.inbox.has_room()) return false;
  if (TaskNode* join = join_group(executor, order, order.group_mode(), 0))
    executor.cpu.inbox.push(join);
  return true;
}

// These two take the bare submit lock over from their caller.

[[gnu::noinline, gnu::flatten]] Task submit_with_edges(Core& core, const Submission& submission) {
  Executor& executor = core.executor;
  std::unique_lock lock(core.submit_lock.bare, std::adopt_lock);
  std::size_t inferred = 0;
  unsigned flags = 0;
  for (const Use use : submission.uses) {
    if (!is_quick(core, use, flags) ||
        (use.node->order.is_full() && !shorten_group(executor, use.node->order))) [[unlikely]] {
      lock.unlock();
      // A join may have been queued for an earlier handle.
      if (inferred != 0) executor.cpu.sleep.notify_if_asked();
      return submit_with_care(core, submission);
    }
    inferred += use.node->order.most_edges();
  }
  TaskNode& task = record(executor, plain_spec(core, submission, flags), inferred);
  ++core.submissions;
  const TaskRef ref = task.ref();
  const bool queued = executor.cpu.inbox.push(&task);
  const bool solo = executor.cpu.sleep.solo() != nullptr;
  const bool check_room = core.throttle.is_due(ref);
  lock.unlock();

  if (!queued) [[unlikely]] {
    task.next = nullptr;
    executor.start(TaskList(&task));
  } else if (!solo) {
    executor.cpu.sleep.notify_if_asked();
  }
  if (check_room) [[unlikely]]
    core.throttle.wait_for_room();
  return {ref.bits(), core.id};
}

[[gnu::noinline, gnu::flatten]] Task submit_in_line(Core& core, const Submission& submission) {
  std::unique_lock lock(core.submit_lock.bare, std::adopt_lock);
  unsigned flags = 0;
  for (const Use use : submission.uses) {
    if (!is_quick(core, use, flags)) [[unlikely]] {
      lock.unlock();
      return submit_with_care(core, submission);
    }
  }
  const TaskRef ref = Express::add(core.executor, plain_spec(core, submission, flags));
  ++core.submissions;
  const bool check_room = core.throttle.is_due(ref);
  lock.unlock();
  if (check_room) [[unlikely]]
    core.throttle.wait_for_room();
  return {ref.bits(), core.id};
}

[[gnu::flatten]] Task submit_plain(Core& core, const Submission& submission) {
  core.submit_lock.bare.lock();
  return core.express.takes_next(submission.uses.size()) ? submit_in_line(core, submission)
                                                         : submit_with_edges(core, submission);
}

/// While a thread records or tasks are inspected, and in a cluster.
[[gnu::noinline]] Task submit_unusually(Core& core, const Submission& submission) {
  core.require_this_copy();
  if (core.recorders.load(std::memory_order_relaxed) != 0) {
    if (is_rehearsing) return {};
    if (const auto kept = try_to_record(core, submission)) return *kept;
  }
  if (core.distributor)
    if (const Task spread = core.distributor->submit(submission); spread.runtime != 0)
      return spread;
  return is_plain(submission) && !core.executor.inspection ? submit_plain(core, submission)
                                                           : submit_with_care(core, submission);
}

}  // namespace
}  // namespace plait::detail

[[gnu::flatten]] plait::Task plait::Runtime::enter(const detail::Submission& submission) {
  detail::Core& core = *core_;
  if (core.recorders.load(std::memory_order_relaxed) != 0 || core.distributor ||
      !core.is_of_this_copy()) [[unlikely]]
    return detail::submit_unusually(core, submission);
  return is_plain(submission) ? detail::submit_plain(core, submission)
                              : detail::submit_with_care(core, submission);
}
