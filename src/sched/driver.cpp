#include "sched/driver.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "sched/launcher.hpp"

namespace plait::detail {
namespace {

using std::chrono::microseconds;

// Far enough for uploads to run ahead of their kernels, near enough for priorities to matter.
constexpr std::size_t look_ahead = 512;

constexpr std::size_t most_assistants = 3;

constexpr Duration collect_period = microseconds(400);
constexpr Duration linger_time = microseconds(200);
// A nap would add a tenth or more to a shorter kernel that the program is waiting for.
constexpr Duration awaited_linger_time = microseconds(2000);
constexpr Duration longest_nap = microseconds(1000);

}  // namespace

Driver::Driver(Executor& executor, Site& site, DeviceFacts given)
    : facts(std::move(given)),
      executor_(executor),
      site_(site),
      id_(site.id),
      pacing_(site.device->pacing()),
      queues_(site, facts.streams) {
  site.upload_timer = [&estimate = executor.models.uploads().on[facts.kind]](std::size_t bytes) {
    Timeline::Report report;
    if (estimate.is_due(copy_time_per_byte(estimate) * static_cast<float>(bytes)))
      report = [&estimate, bytes](Duration time) { estimate.add(time, static_cast<float>(bytes)); };
    return report;
  };
  leader_ = Thread("plait-device", [this] { lead(); });
}

void Driver::stop() {
  stopping_.store(true);
  signal_.notify();
  leader_.join();
  assistants_signal_.notify();
  assistants_.clear();
}

void Driver::push(TaskNode& task) {
  ready_.push(task);
  signal_.notify();
}

void Driver::park(TaskNode& task, Mark until) {
  {
    const std::lock_guard lock(executor_.coherence.lock);
    parked_[until.queue].emplace(until.ticket, &task);
    ++parked_count_;
  }
  signal_.notify();
}

std::exception_ptr Driver::refusal(std::size_t bytes) const {
  if (is_lost()) return loss_;
  const std::string room = std::to_string(facts.capacity);
  return std::make_exception_ptr(
      Error("its data needs " + std::to_string(bytes) + " bytes, but " + facts.name +
            (bytes > facts.capacity ? " has room for " + room
                                    : " cannot allocate them, although it had room for " + room)));
}

TaskNode* Driver::next_task() {
  return in_flight_.load(std::memory_order_relaxed) < look_ahead ? ready_.pop() : nullptr;
}

bool Driver::is_awaited() const {
  return in_flight_ + parked_count_ != 0 && executor_.progress.is_awaited();
}

bool Driver::launches_are_slow() const {
  return Duration(launch_time_.load(std::memory_order_relaxed)) > pacing_.slow_launch;
}

void Driver::call_assistants() {
  // Programs that count on fixed streams also count on one thread, as legacy cuBLAS does.
  if (facts.streams != 0 || !launches_are_slow() || ready_.top() == ReadyHeap::Top::none) return;
  const std::size_t wanted = std::min(most_assistants, executor_.workers.size() / 2);
  try {
    while (assistants_.size() < wanted)
      assistants_.emplace_back("plait-device", [this] { assist(); });
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // The leader gets through the tasks alone too.
  }
  assistants_signal_.notify();
}

void Driver::lead() {
  executor_.adopt_thread();
  Launcher launcher(*this);
  auto last_active = Clock::now();
  for (;;) {
    const std::uint32_t epoch = signal_.epoch();
    if (stopping_.load()) return;
    bool active = false;
    for (const auto collect_at = Clock::now() + collect_period; TaskNode* task = next_task();) {
      active = true;
      call_assistants();
      launcher.issue(*task);
      if (launcher.last_seen > collect_at) break;
    }
    active = collect(launcher.lane) || active;

    const auto now = Clock::now();
    if (active || signal_.epoch() != epoch) {
      last_active = now;
    } else if (now - last_active < (is_awaited() ? awaited_linger_time : linger_time)) {
      static_cast<void>(signal_.spin(epoch, microseconds(2)));
    } else {
      // The device cannot wake this thread, so it naps: longer the longer the kernels take.
      is_asleep_ = in_flight_ + parked_count_ == 0;
      signal_.sleep(epoch,
                    is_asleep_ ? Signal::forever : std::min((now - last_active) / 16, longest_nap));
      is_asleep_ = false;
    }
  }
}

void Driver::assist() {
  executor_.adopt_thread();
  Launcher launcher(*this);
  for (;;) {
    const std::uint32_t epoch = assistants_signal_.epoch();
    if (stopping_.load()) return;
    while (TaskNode* task = launches_are_slow() ? next_task() : nullptr) {
      launcher.issue(*task);
      executor_.flush(launcher.lane);
      signal_.notify();
    }
    if (!assistants_signal_.spin(epoch, linger_time)) assistants_signal_.sleep(epoch);
  }
}

bool Driver::collect(Lane& lane) {
  thread_local std::vector<TaskNode*> done;
  {
    const std::lock_guard lock(executor_.coherence.lock);
    Timeline& timeline = site_.timeline;
    queues_.record_tails(ready_.top() == ReadyHeap::Top::none);
    timeline.poll();
    if (site_.tracer) site_.tracer->poll();
    if (timeline.failure() && queues_.is_idle()) abandon();
    site_.memory.reap();
    for (Queue queue = 0; queue < queue_count; ++queue) {
      for (auto& tasks = launched_[queue];
           !tasks.empty() && timeline.reached(queue, tasks.front().ticket); tasks.pop_front())
        done.push_back(tasks.front().task);
      for (auto& tasks = parked_[queue];
           !tasks.empty() && timeline.reached(queue, tasks.begin()->first);
           tasks.erase(tasks.begin())) {
        lane.ready.push(*tasks.begin()->second);
        --parked_count_;
      }
    }
  }

  const bool any = !done.empty() || !lane.ready.empty();
  for (TaskNode* task : done) complete(*task, lane);
  in_flight_.fetch_sub(done.size(), std::memory_order_relaxed);
  done.clear();
  executor_.flush(lane);
  return any;
}

void Driver::complete(TaskNode& task, Lane& lane) {
  Failures& failures = executor_.failures;
  try {
    if (attachments_of(task) != nullptr && !failures.has_failed(task.ref()))
      call_hook(task, &Attachments::epilogue);
  } catch (...) {
    failures.fail(task, std::current_exception());
  }
  executor_.placement.unbook(task, this);
  executor_.finish(task, lane);
}

void Driver::abandon() {
  Failures& failures = executor_.failures;
  if (!is_lost()) {
    try {
      std::rethrow_exception(site_.timeline.failure());
    } catch (const std::exception& error) {
      loss_ = std::make_exception_ptr(Error(facts.name + " has failed: " + error.what()));
    }
    // Copies that are under way would go on using memory that is about to be given back.
    site_.device->halt();
    lost_.store(true, std::memory_order_release);
  }
  for (Queue queue = first_compute_queue; queue < queue_count; ++queue)
    for (const auto& [ticket, task] : launched_[queue])
      if (!site_.timeline.reached(queue, ticket) && !failures.has_failed(task->ref()))
        failures.fail_in_flight(*task, loss_);
  Coherence::abandon(site_, [&](Node& node) { failures.lose(node, loss_); });
}

}  // namespace plait::detail
