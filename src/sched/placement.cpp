#include "sched/placement.hpp"

#include <algorithm>

#include <mutex>
#include <utility>
#include <vector>

#include "sched/driver.hpp"
#include "sched/executor.hpp"

namespace plait::detail {
namespace {

// In nanoseconds.
constexpr float start_time = 300e6;
// A shorter task cannot gain enough elsewhere to leave a CPU that the outlook favours.
constexpr float short_task = 200'000;

constexpr auto relaxed = std::memory_order_relaxed;

/// The bytes that a task needs on a device. If `exact`, a handle that appears twice counts once.
std::size_t footprint(const TaskNode& task, bool exact) {
  std::span<void* const> operands(task.operands, task.use_count);
  std::vector<void*> distinct;
  if (exact) {
    distinct.assign(operands.begin(), operands.end());
    std::sort(distinct.begin(), distinct.end());
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
    operands = distinct;
  }
  std::size_t bytes = 0;
  for (void* operand : operands) bytes += static_cast<const Node*>(operand)->bytes();
  return bytes;
}

float backlog_of(const Driver& driver) { return static_cast<float>(driver.backlog.load(relaxed)); }

bool may_use_cpu(const TaskNode& task) {
  return task.type->run != nullptr && extras_of(task).place.backend == nullptr;
}

}  // namespace

Placement::Placement(Executor& executor, const Config& config)
    : outlook(executor.models, config.cpu_workers), executor_(executor), config_(config) {}

bool Placement::has_devices_for(const TaskType& type) {
  Devices& devices = executor_.devices;
  bool unknown = false;
  for (const DeviceEntry& entry : type.devices) {
    Family& family = devices.family(entry.backend());
    if (config_.policy) devices.offer(family);
    unknown = unknown || !family.offered;
  }
  return unknown ||
         std::any_of(devices.drivers().begin(), devices.drivers().end(), [&](const auto& driver) {
           return driver->facts.automatic && driver->facts.suits(type, {});
         });
}

unsigned Placement::foresee(const TaskType& type, std::string_view kernel, std::size_t items,
                            std::span<const Use> uses, bool uses_all_workers, Extras& extras) {
  std::size_t size = 1 + items;
  bool on_host = true;
  for (const Use& use : uses) {
    size += use.node->bytes();
    on_host = on_host && !use.node->away;
  }
  extras.size = static_cast<float>(size);
  KernelModel& model = *(extras.model = &executor_.models.find(kernel, type, extras.size));

  if (type.run != nullptr && extras.place.backend == nullptr) {
    outlook.add(model, extras.size, uses_all_workers, uses);
    const float limit = model.advantage.load(relaxed) <= 1 ? short_task : least_device_time;
    if (on_host && !config_.policy && !extras.attachments && model.on[cpu_kind].samples() != 0 &&
        cpu_time(model, extras.size) < limit) {
      extras.is_trial = ++shortcuts_ % 64 == 0 || model.on[cpu_kind].samples() < Estimate::settled;
      return extras.is_trial ? unsigned{extended} : 0;
    }
    model.unplaced.fetch_add(1, relaxed);
  }
  return extended | portable;
}

bool Placement::leaves_unplaced(const TaskNode& task) {
  Extras& extras = extras_of(task);
  if (std::exchange(extras.was_placed, true) || !may_use_cpu(task)) return false;
  extras.model->unplaced.fetch_sub(1, relaxed);
  return true;
}

/// Starts a back end once the time that it could have saved, and can save on the tasks that are
/// submitted, pays for that.
void Placement::consider_starting(const TaskNode& task) {
  const Extras& extras = extras_of(task);
  KernelModel& model = *extras.model;
  const auto to_come = static_cast<float>(model.unplaced.load(relaxed));
  const float advantage = model.advantage.load(relaxed);
  if (model.on[cpu_kind].samples() == 0 || advantage <= 1) return;
  const float saving =
      cpu_time(model, extras.size) * (1 - 1 / advantage) / model.parallel.load(relaxed);
  for (const DeviceEntry& entry : task.type->devices) {
    Family& family = executor_.devices.family(entry.backend());
    if (!family.offered &&
        family.forgone.fetch_add(saving, relaxed) + saving * (1 + to_come) > start_time)
      executor_.devices.offer(family);
  }
}

/// Returns a device that would suit the task but cannot take it, if there is one.
const Driver* Placement::list_options(const TaskNode& task, Options& options) {
  const Extras& extras = extras_of(task);
  const std::size_t at_most = footprint(task, false);
  const Driver* rejected = nullptr;
  options.clear();
  if (may_use_cpu(task)) options.push_back({.estimate = &extras.model->on[cpu_kind]});
  for (const bool automatic : {true, false}) {
    if (!automatic && !options.empty()) break;
    for (const auto& driver : executor_.devices.drivers()) {
      const DeviceFacts& facts = driver->facts;
      if (facts.automatic != automatic || !facts.suits(*task.type, extras.place)) continue;
      if (driver->is_lost() || (extras.refused_by >> driver->id() & 1) != 0 ||
          (at_most > facts.capacity && footprint(task, true) > facts.capacity))
        rejected = driver.get();
      else
        options.push_back({.driver = driver.get(), .estimate = &extras.model->on[facts.kind]});
    }
  }
  return rejected;
}

void Placement::predict(const TaskNode& task, Options& options) {
  const Extras& extras = extras_of(task);
  const KernelModel& uploads = executor_.models.uploads();
  const std::lock_guard lock(executor_.coherence.lock);
  for (Option& option : options) {
    Driver* const driver = option.driver;
    if (driver == nullptr) {
      option.run = cpu_time(*extras.model, extras.size);

      option.wait = static_cast<float>(cpu_backlog_.load(relaxed)) /
                    static_cast<float>(task.has(teamwork) ? 1 : config_.cpu_workers);
    } else {
      option.run = device_time(*option.estimate, extras.size);
      option.wait = backlog_of(*driver);
    }

    for (std::uint32_t i = 0; i < task.use_count; ++i) {
      const auto [node, mode] = task.use(i);
      if (mode == Mode::scratch) continue;
      const Replica* here = driver == nullptr ? nullptr : Coherence::replica(*node, driver->id());
      const bool fetches = needs_value(mode) && (here == nullptr || !here->valid);
      const auto holder = Coherence::sole_holder(*node);
      const auto bytes = static_cast<float>(node->bytes());
      float time = 0;
      // A ready task's input may be no more than enqueued on a device.
      if (const auto pending = holder ? holder : executor_.coherence.downloading_from(*node);
          fetches && pending)
        option.wait = std::max(option.wait, backlog_of(executor_.devices.driver(*pending)));
      if (fetches && holder)
        time += copy_time(uploads.on[executor_.devices.driver(*holder).facts.kind], bytes);
      if (driver != nullptr) {
        const bool goes_back =
            changes_value(mode) && (node->registered || mode == Mode::reduce) && !holder;
        time += copy_time(uploads.on[driver->facts.kind], bytes) *
                static_cast<float>(fetches + goes_back);
      }
      option.transfer += time;
    }
  }
}

std::size_t Placement::ask_policy(const TaskNode& task, const Options& options) const {
  std::vector<Candidate> candidates;
  candidates.reserve(options.size());
  for (const Option& option : options) {
    const bool measured = option.estimate->samples() != 0;
    const float run = measured ? option.estimate->per_unit() * extras_of(task).size : option.run;
    candidates.push_back({option.driver == nullptr ? cpu : option.driver->facts.place,
                          option.wait * 1e-9, option.transfer * 1e-9, run * 1e-9, measured});
  }
  const std::size_t index = config_.policy(
      {{task.name(), task.name_size}, task.priority, footprint(task, true)}, candidates);
  if (index >= options.size())
    throw Error("the policy chose candidate " + std::to_string(index) + " of " +
                std::to_string(options.size()));
  return index;
}

Placement::Choice Placement::choose(const TaskNode& task) {
  Extras& extras = extras_of(task);
  if (leaves_unplaced(task)) consider_starting(task);

  // A policy may submit tasks, and those may be placed before it returns.
  thread_local Options spare;
  Options options = std::move(spare);
  const Driver* rejected = list_options(task, options);
  if (options.empty()) return {nullptr, rejected->refusal(footprint(task, true))};

  GroupState* const group = group_of(task);
  const auto device_of = [](const Option& option) {
    return option.driver == nullptr ? GroupState::on_cpu : static_cast<int>(option.driver->id());
  };
  Verdict verdict{0};
  if (options.size() > 1) {
    predict(task, options);
    try {
      if (group == nullptr || group->device == GroupState::undecided)
        verdict =
            config_.policy ? Verdict{ask_policy(task, options)} : judge(options, *extras.model);
    } catch (...) {
      return {nullptr, std::current_exception()};
    }
  }
  int agreed = GroupState::undecided;
  if (group != nullptr &&
      !group->device.compare_exchange_strong(agreed, device_of(options[verdict.index]))) {
    const auto found = std::find_if(options.begin(), options.end(), [&](const Option& option) {
      return device_of(option) == agreed;
    });
    verdict = found != options.end() ? Verdict{static_cast<std::size_t>(found - options.begin())}
              : options.size() > 1   ? judge(options, *extras.model)
                                     : verdict;
  }

  const Option chosen = options[verdict.index];
  spare = std::move(options);

  extras.booked = static_cast<std::int64_t>(
      chosen.driver == nullptr ? cpu_time(*extras.model, extras.size)
                               : device_time(*chosen.estimate, extras.size) + chosen.transfer);
  extras.is_trial = verdict.is_trial || chosen.estimate->is_due(static_cast<float>(extras.booked));
  (chosen.driver == nullptr ? cpu_backlog_ : chosen.driver->backlog)
      .fetch_add(extras.booked, relaxed);
  return {chosen.driver};
}

void Placement::unbook(const TaskNode& task, Driver* driver) {
  if (const std::int64_t booked = std::exchange(extras_of(task).booked, 0))
    (driver == nullptr ? cpu_backlog_ : driver->backlog).fetch_sub(booked, relaxed);
}

}  // namespace plait::detail
