#include "sched/launcher.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <thread>
#include <unordered_map>

#include "check/checker.hpp"
#include "data/private_copies.hpp"
#include "sched/device_check.hpp"
#include "sched/segment.hpp"

namespace plait::detail {
namespace {

using std::chrono::microseconds;

// A stall counts as no more than this many slow launches.
constexpr int longest_stall = 6;
// Eviction looks this many tasks ahead.
constexpr std::size_t horizon = 16384;

std::span<const std::uint32_t> host_accesses(const TaskNode& task) {
  const Attachments* const attachments = attachments_of(task);
  if (attachments == nullptr) return {};
  return attachments->kept_on_host;
}

class ProfiledRange {
 public:
  ProfiledRange(Device& device, const TaskNode& task) : device_(device) {
    device_.begin_range({task.name(), task.name_size},
                        task.name_size == 0 ? origin_of(task) : Origin{});
  }
  ProfiledRange(const ProfiledRange&) = delete;
  ProfiledRange& operator=(const ProfiledRange&) = delete;
  ~ProfiledRange() { device_.end_range(); }

 private:
  Device& device_;
};

}  // namespace

bool Launcher::is_brief(const TaskNode& task) const {
  const Extras& extras = extras_of(task);
  const Estimate& estimate = extras.model->on[driver_.facts.kind];
  return !driver_.launches_are_slow() && estimate.samples() != 0 &&
         std::chrono::duration<float, std::nano>(estimate.per_unit() * extras.size) <
             driver_.pacing_.brief_kernel;
}

Queue Launcher::take_queue(const TaskNode& task, Lock& lock) {
  for (;;) {
    if (const auto queue = driver_.queues_.take(task, is_brief(task))) return *queue;
    lock.unlock();
    std::this_thread::sleep_for(microseconds(10));
    lock.lock();
  }
}

void Launcher::issue(TaskNode& task) {
  // The next task is mostly the next submitted, and is fetched while this one is launched.
  prefetch_for_write(&task + 1);
  for (std::size_t line = 1; line <= 4; ++line) prefetch_for_write(task.operands + 8 * line);
  Lock reserving(driver_.reserving_);
  Lock lock(executor_.coherence.lock);
  const Queue queue = take_queue(task, lock);
  bool reserved = false;
  try {
    list_uses(task, queue, lock);
    reserved = reserve(task, queue, lock);
  } catch (...) {
    // From the user's code that starts a reduction or packs data.
    if (!lock) lock.lock();
    driver_.queues_.give_back(queue);
    lock.unlock();
    executor_.placement.unbook(task, &driver_);
    executor_.cancel(task, std::current_exception(), lane);
  }
  reserving.unlock();
  if (reserved) launch(task, queue, lock);
  executor_.pass_on(lane);
}

void Launcher::list_uses(const TaskNode& task, Queue queue, Lock& lock) {
  uses_.clear();
  host_uses_.clear();
  const auto kept = host_accesses(task);
  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    const bool stays = host_uses_.size() < kept.size() && kept[host_uses_.size()] == i;
    (stays ? host_uses_ : uses_).push_back(task.use(i));
  }
  if (!task.has(privates)) return;
  lock.unlock();
  for (auto& [node, mode] : uses_) {
    if (!is_private(mode)) continue;
    node = &node->privates->for_queue(site_.id, queue);
    mode = mode == Mode::reduce ? Mode::update : Mode::write;
  }
  lock.lock();
}

/// Returns false, without the lock and the queue, if the task has gone elsewhere.
bool Launcher::reserve(TaskNode& task, Queue queue, Lock& lock) {
  Coherence& coherence = executor_.coherence;
  Coherence::Wait elsewhere;
  // The device may have failed, or the task been cancelled, since it was placed.
  while (!site_.timeline.failure() && (task.has(internal) || !executor_.failures.must_skip(task))) {
    if (!host_uses_.empty()) elsewhere = coherence.to_host(host_uses_);
    if (!elsewhere) elsewhere = coherence.gather(uses_, site_);
    if (elsewhere) break;
    const Coherence::Room room = coherence.reserve(uses_, site_);
    if (room == Coherence::Room::found) return true;
    if (room == Coherence::Room::needs_ranking) {
      rank_victims(lock);
    } else if (room == Coherence::Room::soon) {
      driver_.queues_.record_tails(true);
      lock.unlock();
      std::this_thread::sleep_for(microseconds(10));
      lock.lock();
      coherence.poll();
    } else {
      // The data is within the capacity, but something else has taken the device's memory.
      if (!site_.timeline.failure()) extras_of(task).refused_by |= 1U << site_.id;
      break;
    }
  }

  driver_.queues_.give_back(queue);
  // Until the failure has been dealt with, the task would come straight back here.
  const bool failing = site_.timeline.failure() && !driver_.is_lost();
  lock.unlock();
  executor_.placement.unbook(task, &driver_);
  if (elsewhere)
    executor_.devices.driver(elsewhere->device).park(task, *elsewhere);
  else if (failing)
    driver_.park(task, {0, site_.id, upload_queue});
  else
    lane.ready.push(task);
  return false;
}

/// Orders the replicas by their next use among the submitted tasks, the farthest first.
void Launcher::rank_victims(Lock& lock) {
  constexpr std::size_t never = std::numeric_limits<std::size_t>::max();
  auto& replicas = site_.memory.replicas();
  std::unordered_map<const void*, std::size_t> next_use;
  for (const Replica& replica : replicas) next_use[replica.node] = never;
  lock.unlock();
  {
    const std::lock_guard submitting(executor_.submit_lock);
    std::size_t position = 0;
    std::size_t unseen = next_use.size();
    executor_.pool.for_each_recent([&](const TaskNode& task) {
      if (task.number == 0 || task.state.load(std::memory_order_relaxed).phase() != Phase::pending)
        return true;
      for (const void* operand : std::span(task.operands, task.use_count)) {
        const auto found = next_use.find(operand);
        if (found == next_use.end() || found->second != never) continue;
        found->second = position;
        --unseen;
      }
      return unseen != 0 && ++position < horizon;
    });
  }
  lock.lock();
  for (Replica& replica : replicas) replica.next_use = next_use[replica.node];
  replicas.sort([](const Replica& a, const Replica& b) { return a.next_use > b.next_use; });
  site_.evictions_until_ranking = std::max<std::size_t>(1, replicas.size() / 16);
}

void Launcher::enqueue_kernel(TaskNode& task, Queue queue) {
  const Backend& backend = *driver_.facts.place.backend;
  const ProfiledRange range(*site_.device, task);
  Executor::note_launch(task);
  call_hook(task, &Attachments::prologue);
  if (task.has(recorded))
    segment_of(task).launch(site_, backend, queue, views_);
  else if (const DeviceEntry* entry = entry_for(*task.type, backend))
    site_.device->launch(queue, *entry, task.closure(), views_.data());
}

void Launcher::launch(TaskNode& task, Queue queue, Lock& lock) {
  Timeline& timeline = site_.timeline;
  const Extras& extras = extras_of(task);
  driver_.queues_.append(queue, uses_);
  Coherence::to_device(uses_, site_, queue, views_);
  for (const std::uint32_t i : host_accesses(task))
    views_.insert(views_.begin() + i, task.operands[i]);
  std::optional<DeviceCheck> check;
  if (Checker* const checker = executor_.inspection.checker;
      checker != nullptr && !task.has(light) && checker->chooses(origin_of(task), task.type))
    check.emplace(site_, queue, uses_, lock);
  const Event timer = extras.is_trial ? timeline.start_timer(queue) : nullptr;
  if (site_.tracer) site_.tracer->begin(queue);
  std::exception_ptr error = timeline.failure();
  lock.unlock();

  // Reading the clock costs too much beside a bare launch to do it each time.
  const bool clocked = driver_.launches_are_slow() || ++launches_ % 4 == 0;
  const auto start = clocked ? Clock::now() : Clock::time_point();
  try {
    if (!error) enqueue_kernel(task, queue);
  } catch (...) {
    error = std::current_exception();
  }
  if (clocked) {
    last_seen = Clock::now();
    const auto mean = driver_.launch_time_.load(std::memory_order_relaxed);
    const auto time =
        std::min<Duration>(last_seen - start, longest_stall * driver_.pacing_.slow_launch).count();
    driver_.launch_time_.store(mean + (time - mean) / 8, std::memory_order_relaxed);
  }
  if (error) executor_.failures.fail(task, error);

  lock.lock();
  if (site_.tracer) site_.tracer->end_kernel(queue, task.ref());
  if (timer != nullptr)
    timeline.stop_timer(queue, timer,
                        [&estimate = extras.model->on[driver_.facts.kind],
                         size = extras.size](Duration time) { estimate.add(time, size); });
  if (check && !error) {
    error = check->conclude(task, executor_.submit_lock.bare);
    if (error) executor_.failures.fail(task, error);
  }
  const Mark mark = timeline.advance(queue);
  Coherence::commit(uses_, mark, !error);
  // If the task has the same data on the device too, what it has changed on the host counts.
  for (const auto& [node, mode] : host_uses_)
    if (changes_value(mode)) Coherence::give_back(*node);

  // An epilogue can still fail the task, so its successors wait for that.
  const Attachments* attachments = attachments_of(task);
  const bool awaited = (attachments != nullptr && attachments->epilogue) || task.has(withheld) ||
                       executor_.mark_issued(task, lane);

  if (awaited) timeline.record(queue);
  driver_.launched_[queue].push_back({mark.ticket, &task});
  driver_.in_flight_.fetch_add(1, std::memory_order_relaxed);
  driver_.queues_.give_back(queue);
  lock.unlock();
}

}  // namespace plait::detail
