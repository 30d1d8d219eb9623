#include "runtime/submit.hpp"

#include <algorithm>

#include "data/private_copies.hpp"
#include "runtime/partitions.hpp"
#include "runtime/recording.hpp"
#include "sched/segment.hpp"

namespace plait::detail {
namespace {

Level level_for(Mode mode) { return changes_value(mode) ? Level::write : Level::read; }

Node& scratch_for(Node& node, unsigned workers) {
  if (!node.scratch) {
    auto scratch = std::make_unique<Node>(*node.layout, node.host.data());
    scratch->privates = std::make_unique<PrivateCopies>(*scratch, workers, nullptr);
    node.scratch = std::move(scratch);
  }
  return *node.scratch;
}

/// Validates the handles, and works out one mode for each that appears several times.
/// Returns whether an access is out of turn.
bool combine_modes(Batch& batch, std::span<Use> uses, const std::function<std::string()>& who) {
  const std::uint64_t stamp = ++batch.core().stamp;
  bool any_out_of_turn = false;
  for (auto& [node, mode] : uses) {
    const Mode given = std::exchange(mode, plain(mode));
    check_handle(batch.core(), {node, is_private(mode) ? given : mode}, who);
    if (mode == Mode::scratch) continue;
    if (is_out_of_turn(given)) {
      batch.skip_turn(*node);
      any_out_of_turn = true;
    }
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
  return any_out_of_turn;
}

}  // namespace

void update_quick_modes(Node& node) {
  if (!needs_only_edges(node) || node.order.is_group(Mode::reduce) ||
      node.order.is_group(Mode::commute))
    return;
  const Level level = usable_level(node);
  if (level >= Level::read) node.quick_modes = bit(Mode::read);
  if (level == Level::write)
    node.quick_modes |= bit(Mode::update) | (node.layout->has_pattern ? 0 : bit(Mode::write));
}

const std::shared_ptr<const Reducer>& reducer_for(const Node& node) {
  return node.reducer || node.parent() == nullptr ? node.reducer : reducer_for(*node.parent());
}

void discard_value(Batch& batch, Node& node) {
  make_usable(batch, node, Level::write);
  batch.add_on_host({{&node, Mode::write}});
  node.value = Value::none;
}

void check_handle(const Core& core, Use use, const std::function<std::string()>& who) {
  if (use.node == nullptr) throw Error(who() + " uses an empty handle");
  if (use.node->core != &core) throw Error(who() + " uses a handle of another runtime");
  if (use.mode > Mode::scratch) throw Error(who() + " has an access with an unknown mode");
  if (!needs_value(use.mode) && use.node->layout->has_pattern)
    throw Error(who() +
                " would start without the pattern of its data; use read(), update() or commute()");
  if (is_private(use.mode) && use.node->layout->pack != nullptr)
    throw Error(who() + " asks for a private copy of " + describe(*use.node) +
                ", which has another form on devices");
}

unsigned prepare_uses(Batch& batch, std::span<Use> uses, const std::function<std::string()>& who,
                      Bound bound) {
  Core& core = batch.core();
  unsigned flags = combine_modes(batch, uses, who) ? unsigned{takes_turns} : 0;
  for (const auto& [node, mode] : uses)
    if (mode != Mode::scratch) make_usable(batch, *node, level_for(mode), bound);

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

const TaskOptions& options_of(const Submission& submission) {
  static const TaskOptions defaults;
  return submission.options != nullptr ? *submission.options : defaults;
}

std::string check_place(Core& core, const Submission& submission) {
  const TaskType& type = *submission.type;
  const TaskOptions& options = options_of(submission);
  if (options.group.state && options.group.state->runtime != core.id)
    return "its group is of another runtime";
  if (options.on.crew != nullptr && options.on.crew->owner != &core.executor.cpu.crews)
    return "its workers are of another runtime";
  if (options.on.crew != nullptr && (type.items != nullptr || options.on.blocks))
    return "a task that is tied to workers can have no range, and cannot be an I/O task";
  if (type.run == nullptr && type.devices.empty()) return {};
  if (!options.on.cpu_only)
    return type.run != nullptr && options.on.backend == nullptr
               ? ""
               : core.executor.devices.provide_for(type, options.on);
  if (type.run == nullptr) return "it is tied to the CPU, but its kernel has no CPU implementation";
  if (options.on.blocks &&
      (type.items != nullptr || std::any_of(submission.uses.begin(), submission.uses.end(),
                                            [](const Use& use) { return is_private(use.mode); })))
    return "an I/O task can have no range, and no reduce or scratch access";
  return {};
}

namespace {

/// The flags that follow from the task alone.
unsigned describe_needs(const TaskType& type, const TaskOptions& options, bool is_segment,
                        Extras& extras) {
  unsigned flags = 0;
  if (options.priority != 0) flags |= prioritised;
  if (options.on.blocks) flags |= blocking;
  if (is_segment) flags |= recorded;
  if (type.run != nullptr && (is_segment || type.items != nullptr)) flags |= teamwork;
  if (type.run == nullptr && type.devices.empty() && !options.prologue && !options.epilogue)
    flags |= type.attendant != nullptr ? light | attended : light;
  if (options.on.crew != nullptr) {
    flags |= crewed | extended;
    extras.refused_by = options.on.crew->barred_devices;
  }
  if (options.group.state || options.prologue || options.epilogue) {
    extras.attachments = std::make_unique<Attachments>(
        Attachments{options.group.state, options.prologue, options.epilogue});
    flags |= extended;
  }
  extras.place = options.on;
  return flags;
}

}  // namespace

Admission::Admission(Core& core, const Submission& submission, const Segment* segment)
    : submission_(submission), segment_(segment), why_not_(check_place(core, submission)) {
  const TaskOptions& options = options_of(submission);
  const TaskType& type = *submission.type;
  flags_ = describe_needs(type, options, segment != nullptr, extras_);
  needs_placing_ = !type.devices.empty() && !options.on.cpu_only && why_not_.empty() &&
                   (type.run == nullptr || options.on.backend != nullptr ||
                    core.executor.placement.has_devices_for(type));
}

TaskRef Admission::add(Batch& batch, std::span<const Task> after) {
  Core& core = batch.core();
  const TaskType& type = *submission_.type;
  TaskSpec spec{.type = &type,
                .closure = submission_.closure,
                .uses = submission_.uses,
                .name = name_of(submission_),
                .origin = submission_.origin,
                .flags = flags_,
                .number = core.submissions + 1,
                .priority = options_of(submission_).priority,
                .either_side = needs_placing_,
                .extras = &extras_,
                .after = after};
  const std::function<std::string()> who = [&spec] {
    return describe_task(spec.name, spec.number, spec.origin);
  };
  if (!why_not_.empty()) throw Error(who() + " cannot run: " + why_not_);
  for (const Task& before : after)
    if (before.id != 0 && before.runtime != core.id)
      throw Error(who() + " comes after a task of another runtime or of a recording");

  for (std::uint32_t i = 0; needs_placing_ && i < spec.uses.size(); ++i) {
    if (!has_mark(spec.uses[i].mode, kept_on_host_mark)) continue;
    if (!extras_.attachments) extras_.attachments = std::make_unique<Attachments>();
    extras_.attachments->kept_on_host.push_back(i);
    spec.flags |= extended | withheld;
  }
  spec.flags |= prepare_uses(batch, submission_.uses, who,
                             needs_placing_ ? Bound::for_device : Bound::for_host);
  if (needs_placing_) {
    const std::size_t items = segment_ != nullptr     ? segment_->items()
                              : type.items != nullptr ? type.items(submission_.closure)
                                                      : 0;
    spec.flags |= core.executor.placement.foresee(type, submission_.name, items, submission_.uses,
                                                  (spec.flags & teamwork) != 0, extras_);
  }
  const TaskRef ref = batch.add(spec).ref();
  ++core.submissions;
  for (const Use& use : submission_.uses) update_quick_modes(*use.node);
  return ref;
}

[[gnu::noinline]] Task submit_with_care(Core& core, const Submission& submission,
                                        const Segment* segment) {
  Admission admission(core, submission, segment);
  TaskRef ref = no_task;
  bool check_room = false;
  {
    Batch batch(core);
    ref = admission.add(batch, options_of(submission).after);
    check_room = core.throttle.is_due(ref);
  }
  if (check_room) core.throttle.wait_for_room();
  return {ref.bits(), core.id};
}

}  // namespace plait::detail
