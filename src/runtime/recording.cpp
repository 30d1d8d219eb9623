// Cuts a recorded body into segments, and launches them.
#include "runtime/recording.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "runtime/core.hpp"
#include "runtime/submit.hpp"
#include "sched/driver.hpp"
#include "sched/segment.hpp"

namespace plait::detail {
namespace {

/// What a segment has done to handles so far, and whether one task could still do all of it.
class Footprint {
 public:
  /// Returns false if the uses would need a merge or a switch of partitions in between.
  bool add(std::span<const Use> uses) {
    bool fits = true;
    for (const auto& [node, mode] : uses) {
      if (mode == Mode::scratch) {
        if (scratch_.insert(node).second) bytes += node->bytes();
        continue;
      }
      Seen& own = seen_[node];
      if (!own.itself) bytes += node->bytes();
      fits = fits && (!own.itself || own.reduced == (mode == Mode::reduce));
      own.itself = true;
      own.reduced = mode == Mode::reduce;
      const void* way = node;
      for (const Node* level = node; level != nullptr;
           way = level->partition, level = level->parent()) {
        Seen& seen = seen_[level];
        seen.several = seen.several || (seen.way != nullptr && seen.way != way);
        seen.way = way;
        seen.changed = seen.changed || changes_value(mode);
        fits = fits && !(seen.several && seen.changed);
      }
    }
    return fits;
  }

  std::size_t bytes = 0;

 private:
  struct Seen {
    const void* way = nullptr;  ///< The node itself, or the partition through which it is used.
    bool several = false;
    bool changed = false;
    bool itself = false;
    bool reduced = false;
  };
  std::unordered_map<const Node*, Seen> seen_;
  std::unordered_set<const Node*> scratch_;
};

bool runs_in_same_places(const TaskType& a, const TaskType& b) {
  const auto on_cpu = [](const TaskType& type) {
    return type.run != nullptr || type.devices.empty();
  };
  return on_cpu(a) == on_cpu(b) && a.devices.size() == b.devices.size() &&
         std::all_of(a.devices.begin(), a.devices.end(), [&](const DeviceEntry& entry) {
           return entry_for(b, entry.backend()) != nullptr;
         });
}

bool stands_alone(const TaskOptions& options) {
  return options.on.blocks || options.group.state || options.prologue || options.epilogue;
}

std::shared_ptr<void> keep_closure(const TaskType& type, void* closure) {
  const std::align_val_t alignment{type.alignment};
  const auto free = [alignment](void* memory) { ::operator delete(memory, alignment); };
  std::unique_ptr<void, decltype(free)> memory(::operator new(type.size, alignment), free);
  type.move(memory.get(), closure);
  return {memory.release(), [free, destroy = type.destroy](void* kept) {
            if (destroy != nullptr) destroy(kept);
            free(kept);
          }};
}

class Recorder;
thread_local Recorder* innermost = nullptr;

class Recorder {
 public:
  Recorder(Runtime& runtime, Core& core)
      : runtime_(runtime), core_(core), outer_(std::exchange(innermost, this)) {
    program_->runtime = core.id;
    ++core_.recorders;
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() {
    innermost = outer_;
    --core_.recorders;
  }

  static Recorder* of(const Core& core) {
    Recorder* recorder = innermost;
    while (recorder != nullptr && &recorder->core_ != &core) recorder = recorder->outer_;
    return recorder;
  }

  Task add(const Submission& submission);
  [[nodiscard]] bool reduces(const Node& node) const { return reduced_.contains(&node); }

  std::shared_ptr<Program> finish() {
    end_segment();
    return std::move(program_);
  }

 private:
  [[nodiscard]] bool continues(const Submission& submission, const TaskOptions& options);
  [[nodiscard]] std::size_t room() const;
  void end_segment();

  Runtime& runtime_;
  Core& core_;
  Recorder* outer_;
  const std::uint32_t id_ = next_id();
  std::shared_ptr<Program> program_ = std::make_shared<Program>();
  std::unordered_set<const Node*> held_;
  std::unordered_set<const Node*> reduced_;  ///< With all that they are parts of.
  std::vector<std::size_t> entry_of_;        ///< For each task.

  // The segment under way.
  Program::Entry entry_;
  std::vector<RecordedTask> tasks_;
  Footprint footprint_;
};

/// A segment's data is on a device all at once.
std::size_t Recorder::room() const {
  std::size_t least = core_.config.device_memory != 0 ? core_.config.device_memory
                                                      : std::numeric_limits<std::size_t>::max();
  for (const auto& driver : core_.executor.devices.drivers())
    least = std::min(least, driver->facts.capacity);
  return least;
}

bool Recorder::continues(const Submission& submission, const TaskOptions& options) {
  if (tasks_.empty() || stands_alone(options) || stands_alone(entry_.options)) return false;
  const Place& a = options.on;
  const Place& b = entry_.options.on;
  const bool on_cpu = submission.type->devices.empty() || a.cpu_only;
  if (on_cpu ? !tasks_.front().type->devices.empty() && !b.cpu_only
             : a.cpu_only != b.cpu_only || a.backend != b.backend || a.index != b.index ||
                   !runs_in_same_places(*submission.type, *tasks_.front().type))
    return false;
  return footprint_.add(submission.uses) && (on_cpu || footprint_.bytes <= room());
}

Task Recorder::add(const Submission& submission) {
  const TaskOptions& options = options_of(submission);
  const std::string_view name = options.name.empty() ? submission.name : options.name;
  const auto number = static_cast<std::uint32_t>(entry_of_.size() + 1);
  std::string description = describe_task(name, number, submission.origin) + " of a recording";
  if (const std::string why_not = check_place(core_, submission); !why_not.empty())
    throw Error(description + " cannot run: " + why_not);
  for (const Use& use : submission.uses) check_handle(core_, use, [&] { return description; });
  for (const Task& before : options.after)
    if (before.rank != 0 || (before.id != 0 && before.runtime != id_))
      throw Error(description + " comes after a task outside it");
  if (options.on.crew != nullptr) throw Error(description + " cannot be tied to workers");
  if (options.at.code != 0) throw Error(description + " cannot be tied to a rank");

  RecordedTask task{submission.type,
                    keep_closure(*submission.type, submission.closure),
                    {submission.uses.begin(), submission.uses.end()},
                    {},
                    description,
                    label_of(name, submission.origin),
                    submission.origin};
  if (!continues(submission, options)) {
    end_segment();
    footprint_.add(submission.uses);
    entry_.name = "recording from " + (submission.name.empty() ? describe_task(name, number)
                                                               : std::string(submission.name));
    entry_.options = options;
    entry_.options.name = {};
    if (submission.type->run == nullptr && submission.type->devices.empty()) entry_.options.on = {};
  }
  entry_.options.priority = std::max(entry_.options.priority, options.priority);

  const std::size_t first = entry_of_.size() - tasks_.size();
  for (const Task& before : options.after) {
    if (before.id > first)
      task.after.push_back(static_cast<std::uint32_t>(before.id - 1 - first));
    else if (before.id != 0)
      entry_.after.push_back(entry_of_[before.id - 1]);
  }
  for (const auto& [node, mode] : submission.uses) {
    if (held_.insert(node).second) program_->handles.push_back(share(*node));
    for (const Node* level = node; level != nullptr && mode == Mode::reduce;
         level = level->parent())
      reduced_.insert(level);
  }
  tasks_.push_back(std::move(task));
  entry_of_.push_back(program_->entries.size());
  return {entry_of_.size(), id_};
}

void Recorder::end_segment() {
  footprint_ = {};
  if (tasks_.empty()) return;
  const auto token = runtime_.vector<std::byte>(0);
  Node& node = *token.read().use.node;
  program_->handles.push_back(share(node));
  entry_.segment =
      std::make_shared<Segment>(std::exchange(tasks_, {}), node, core_.executor.inspection);
  program_->entries.push_back(std::exchange(entry_, {}));
}

}  // namespace

std::optional<Task> try_to_record(Core& core, const Submission& submission) {
  Recorder* const recorder = Recorder::of(core);
  if (recorder == nullptr) return std::nullopt;
  return recorder->add(submission);
}

bool is_reduced_in_recording(const Node& node) {
  const Recorder* const recorder = Recorder::of(*node.core);
  return recorder != nullptr && recorder->reduces(node);
}

void require_callable(const Core& core, const char* call) {
  core.require_this_copy();
  if (Recorder::of(core) != nullptr)
    throw Error(std::string(call) + " cannot be part of a recording");
}

}  // namespace plait::detail

namespace plait {

Recording Runtime::record(const std::function<void()>& body) {
  detail::require_callable(*core_, "record()");
  detail::Recorder recorder(*this, *core_);
  body();
  return {recorder.finish()};
}

Task Runtime::launch(const Recording& recording) {
  detail::require_callable(*core_, "launch()");
  if (!recording.program) throw Error("launch() got an empty recording");
  if (recording.program->runtime != core_->id)
    throw Error("launch() got a recording of another runtime");

  if (core_->distributor) {
    const std::lock_guard lock(core_->submit_lock);
    for (const detail::Handle& handle : recording.program->handles)
      if (is_distributed(*handle.node()))
        throw Error("a recording runs on one rank, so it cannot use " + describe(*handle.node()) +
                    ", which is distributed");
  }

  TaskOptions all{.name = "end of a recording"};
  std::vector<detail::Use> uses;
  for (const detail::Program::Entry& entry : recording.program->entries) {
    TaskOptions options = entry.options;
    options.after.clear();
    for (const std::size_t earlier : entry.after) options.after.push_back(all.after[earlier]);
    auto closure = entry.segment;
    uses = closure->uses();
    all.after.push_back(submit_with_care(
        *core_, {&closure->type(), &closure, uses, entry.name, &options}, closure.get()));
  }
  if (all.after.size() == 1) return all.after.front();
  return submit_with_care(*core_, {&detail::launch_end, nullptr, {}, {}, &all});
}

}  // namespace plait
