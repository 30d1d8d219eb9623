#include "runtime/submit.hpp"

#include <mutex>

#include "data/private_copies.hpp"
#include "runtime/partitions.hpp"

namespace plait::detail {
namespace {

constexpr std::uint8_t bit(Mode mode) {
  return static_cast<std::uint8_t>(1U << static_cast<unsigned>(mode));
}

Level level_for(Mode mode) { return changes_value(mode) ? Level::write : Level::read; }

/// Lets later tasks on the node take the quick path, as far as its state allows.
void update_quick_modes(Node& node) {
  if (node.managed || node.value != Value::full || node.order.is_group(Mode::reduce) ||
      node.order.is_group(Mode::commute))
    return;
  const Level level = usable_level(node);
  if (level >= Level::read) node.quick_modes = bit(Mode::read);
  if (level == Level::write) node.quick_modes |= bit(Mode::write) | bit(Mode::update);
}

Node& scratch_for(Node& node, unsigned workers) {
  if (!node.scratch) {
    auto scratch = std::make_unique<Node>(*node.layout, node.host.data());
    scratch->privates = std::make_unique<PrivateCopies>(*scratch, workers, nullptr);
    node.scratch = std::move(scratch);
  }
  return *node.scratch;
}

const std::shared_ptr<const Reducer>& reducer_for(const Node& node) {
  return node.reducer || node.parent() == nullptr ? node.reducer : reducer_for(*node.parent());
}

/// Validates the handles, and works out one mode for each that appears several times.
void combine_modes(Core& core, std::span<Use> uses, const std::function<std::string()>& who) {
  const std::uint64_t stamp = ++core.stamp;
  for (auto& [node, mode] : uses) {
    if (node == nullptr) throw Error(who() + " uses an empty handle");
    if (node->core != &core) throw Error(who() + " uses a handle of another runtime");
    if (mode > Mode::scratch) throw Error(who() + " has an access with an unknown mode");
    if (mode == Mode::scratch) continue;
    if (node->stamp != stamp) {
      node->stamp = stamp;
      node->stamp_mode = mode;
    } else if (mode != node->stamp_mode) {
      if (mode == Mode::reduce || node->stamp_mode == Mode::reduce)
        throw Error(who() + " reduces into " + describe(*node) + " and uses it in another way too");
      node->stamp_mode = Mode::update;
    }
    if (mode == Mode::reduce && !reducer_for(*node))
      throw Error(who() + " reduces into " + describe(*node) + ", which needs reduce_with() first");
    if (mode == Mode::write) continue;
    const Value value = value_of(*node);
    if (mode == Mode::reduce ? value == Value::partial : value != Value::full)
      throw Error(who() + " reads " + describe(*node) + ", " +
                  (value == Value::none ? "which" : "part of which") +
                  " was never written, or was invalidated");
  }
}

}  // namespace

unsigned prepare_uses(Batch& batch, std::span<Use> uses, const std::function<std::string()>& who) {
  Core& core = batch.core();
  combine_modes(core, uses, who);
  for (const auto& [node, mode] : uses)
    if (mode != Mode::scratch) make_usable(batch, *node, level_for(mode));

  unsigned flags = 0;
  for (auto& [node, mode] : uses) {
    if (is_private(mode)) flags |= privates;
    if (mode == Mode::scratch) {
      node = &scratch_for(*node, core.config.cpu_workers);
      continue;
    }
    if (usable_level(*node) < level_for(mode))
      throw Error(who() + " uses " + describe(*node) +
                  " and another cut of the same data, and changes one of them");
    if (mode == Mode::reduce) {
      const auto& reducer = reducer_for(*node);
      if (reducer.get() != node->reducer_in_use) batch.install_reducer(*node, reducer);
    }
    if (mode == Mode::commute) {
      mode = node->stamp_mode;
      if (mode == Mode::commute) flags |= commutes;
    }
  }
  return flags;
}

namespace {

[[gnu::noinline]] Task submit_with_care(Core& core, const Submission& submission) {
  static const TaskOptions defaults;
  const TaskOptions& options = submission.options != nullptr ? *submission.options : defaults;
  const TaskType& type = *submission.type;
  TaskSpec spec{.type = &type,
                .closure = submission.closure,
                .uses = submission.uses,
                .name = options.name.empty() ? submission.name : options.name,
                .priority = options.priority,
                .after = options.after};
  if (options.priority != 0) spec.flags |= prioritised;

  // Starting a device takes long, so it comes before the lock.
  std::string why_not;
  if (type.run == nullptr && type.devices.empty())
    spec.flags |= light;
  else
    spec.places = core.executor.devices.places(type, options.on, why_not);
  if (spec.places > cpu_place) spec.flags |= portable;

  TaskRef ref = no_task;
  bool check_room = false;
  {
    Batch batch(core);
    spec.number = core.submissions + 1;
    const std::function<std::string()> who = [&spec] {
      return describe_task(spec.name, spec.number);
    };
    if (spec.places == 0) throw Error(who() + " cannot run: " + why_not);
    for (const Task& before : options.after)
      if (before.id != 0 && before.runtime != core.id)
        throw Error(who() + " comes after a task of another runtime");

    spec.flags |= prepare_uses(batch, submission.uses, who);
    ref = batch.add(spec).ref();
    ++core.submissions;
    for (const Use& use : submission.uses) update_quick_modes(*use.node);
    check_room = core.throttle.is_due(ref);
  }
  if (check_room) core.throttle.wait_for_room();
  return {ref.bits(), core.id};
}

/// Returns false if that is not possible on the quick path.
[[gnu::noinline]] bool shorten_readers(Executor& executor, AccessOrder& order) {
  if (!executor.cpu.inbox.has_room()) return false;
  if (TaskNode* join = join_group(executor, order, Mode::read, 0)) executor.cpu.inbox.push(join);
  return true;
}

/// Whether the task is one for the CPU that asks for nothing but a name.
bool is_plain(const TaskType& type, const TaskOptions* options) {
  if (type.run == nullptr) return false;
  if (options == nullptr) return type.devices.empty();
  return options->priority == 0 && options->after.empty() && options->on.backend == nullptr &&
         (type.devices.empty() || options->on.cpu_only);
}

}  // namespace
}  // namespace plait::detail

namespace plait {

// The quick path: a plain task whose handles all need nothing but an edge.
Task Runtime::enter(const detail::Submission& submission) {
  detail::Core& core = *core_;
  detail::Executor& executor = core.executor;
  const TaskOptions* const options = submission.options;
  if (!detail::is_plain(*submission.type, options))
    return detail::submit_with_care(core, submission);

  std::unique_lock lock(core.submit_lock);
  std::size_t inferred = 0;
  for (const auto& [node, mode] : submission.uses) {
    if (node == nullptr || node->core != &core || (node->quick_modes & detail::bit(mode)) == 0 ||
        (node->order.is_full() && !detail::shorten_readers(executor, node->order))) [[unlikely]] {
      lock.unlock();
      // A join may have been queued for an earlier handle.
      if (inferred != 0) executor.cpu.sleep.notify_if_asked();
      return detail::submit_with_care(core, submission);
    }
    inferred += node->order.most_edges();
  }
  detail::TaskNode& task = detail::record(
      executor,
      {.type = submission.type,
       .closure = submission.closure,
       .uses = submission.uses,
       .name = options == nullptr || options->name.empty() ? submission.name : options->name,
       .number = core.submissions + 1},
      inferred);
  ++core.submissions;
  const detail::TaskRef ref = task.ref();
  const bool queued = executor.cpu.inbox.push(&task);
  const bool solo = executor.cpu.sleep.solo() != nullptr;
  const bool check_room = core.throttle.is_due(ref);
  lock.unlock();

  if (!queued) [[unlikely]] {
    task.next = nullptr;
    executor.start(detail::TaskList(&task));
  } else if (!solo) {
    executor.cpu.sleep.notify_if_asked();
  }
  if (check_room) [[unlikely]]
    core.throttle.wait_for_room();
  return {ref.bits(), core.id};
}

}  // namespace plait
