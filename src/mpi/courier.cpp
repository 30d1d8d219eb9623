#include "mpi/courier.hpp"

#include <algorithm>
#include <mutex>

namespace plait::detail {
namespace {

using std::chrono::microseconds;

// How long a message can wait for a thread after the last worker has stopped listening.
constexpr Duration tick = microseconds(1000);
constexpr Duration park_after = microseconds(20'000);

// About what a small message costs each end.
constexpr Duration usual_message{700};

// A worker takes longer to look everywhere else than to look at the wire.
constexpr int looks_in_a_row = 4;

TaskList reversed(TaskList list) {
  TaskList result;
  while (TaskNode* task = list.pop()) result.push(*task);
  return result;
}

}  // namespace

/// Says how long a thread that only polls should sleep: a small share of the silence so far. It
/// never spins for long, since the peer or a worker may need this very core.
class Courier::Pace {
 public:
  /// In a silence, it sleeps for at least `least`.
  Duration after(bool moved, Duration least = {}) {
    const auto now = Clock::now();
    if (moved) last_move_ = now;
    const Duration silence = now - last_move_;
    if (silence < linger && now - awake_since_ < longest_spin) return {};
    const Duration pause =
        silence < linger ? shortest_pause
                         : std::clamp(silence / 16, std::max(least, shortest_pause), longest_pause);
    awake_since_ = now + pause;
    return pause;
  }

 private:
  static constexpr Duration linger = microseconds(20);
  static constexpr Duration longest_spin = microseconds(500);
  static constexpr Duration shortest_pause = microseconds(5);
  static constexpr Duration longest_pause = microseconds(4000);

  Clock::time_point last_move_ = Clock::now();
  Clock::time_point awake_since_ = last_move_;
};

Courier::Courier(Executor& executor, bool is_funnelled) : executor_(executor) {
  if (is_funnelled)
    caller_ = std::this_thread::get_id();
  else
    thread_ = Thread("plait-mpi", [this] { watch(); });
  executor_.cpu.attach(*this);
}

void Courier::stop() {
  is_stopping_ = true;
  alarm_.notify();
  thread_.join();
}

void Courier::add(Channel& channel) {
  const std::lock_guard lock(Wire::lock);
  channels_.push_back(&channel);
}

void Courier::remove(Channel& channel) {
  const std::lock_guard lock(Wire::lock);
  std::erase(channels_, &channel);
}

void Courier::expect() {
  if (expecting_.load()) return;
  expecting_.store(true);
  if (is_parked_.load()) alarm_.notify();
}

void Courier::start(TaskNode& task) {
  task.next = started_.load(std::memory_order_relaxed);
  while (!started_.compare_exchange_weak(task.next, &task)) {
  }
  expect();
}

bool Courier::poll(Lane& lane, Depth depth) {
  if (!may_call() || !Wire::lock.try_lock()) return false;
  TaskList ended;
  bool moved = false;
  // With nothing expected, the program may be calling MPI itself.
  if (is_expecting() || started_.load(std::memory_order_relaxed) != nullptr) {
    if (started_.load(std::memory_order_relaxed) != nullptr) {
      moved = true;
      TaskList started = reversed(TaskList(started_.exchange(nullptr, std::memory_order_acquire)));
      while (TaskNode* task = started.pop()) transfer_of(*task).channel->start(*task);
    }
    bool is_idle = true;
    for (Channel* channel : channels_) {
      if (depth == Depth::watch) channel->check_for_stall();
      moved = channel->progress(depth != Depth::send) || moved;
      for (TaskList more = channel->take_ended(); !more.empty();) ended.push(*more.pop());
      is_idle = is_idle && channel->is_idle();
    }
    if (is_idle) expecting_.store(false);
    if (!is_idle || started_.load() != nullptr) expect();
  }
  Wire::lock.unlock();
  while (TaskNode* task = ended.pop()) {
    if (lane.worker != nullptr) lane.worker->meter.excuse(usual_message);
    executor_.finish(*task, lane);
  }
  return moved;
}

// A worker that is alone with short tasks gathers its messages until it runs out of work.
void Courier::push(Lane& lane) {
  if (Worker* const worker = lane.worker) {
    worker->saw_traffic = true;
    if (worker->solo && (lane.next != nullptr || worker->queue.size() != 0)) return;
  }
  poll(lane, Depth::send);
}

TaskNode* Courier::serve(Worker& worker) {
  if (caller_) return nullptr;
  if (!was_served_.load(std::memory_order_relaxed))
    was_served_.store(true, std::memory_order_relaxed);
  Lane lane;
  lane.worker = &worker;
  const std::uint64_t before = worker.finished.load(std::memory_order_relaxed);
  for (int look = 1; !poll(lane, Depth::listen); ++look)
    if (look == looks_in_a_row) return nullptr;
  worker.saw_traffic = true;
  executor_.flush(lane);
  if (lane.next == nullptr && worker.finished.load(std::memory_order_relaxed) != before)
    executor_.progress.report();
  return lane.next != nullptr ? lane.next : executor_.cpu.pop(worker);
}

bool Courier::poll_alone() {
  Lane lane;
  const bool moved = poll(lane, Depth::watch);
  executor_.flush(lane);
  return moved;
}

// With all workers busy, each look interrupts one. This keeps that to the same small share of any
// rank's time.
Duration Courier::least_pause() const {
  const auto workers = static_cast<Duration::rep>(executor_.workers.size());
  return executor_.cpu.sleep.sleeping() == 0 ? tick / workers : Duration();
}

void Courier::watch() {
  executor_.adopt_thread();
  Pace pace;
  for (auto last_expected = Clock::now();;) {
    const std::uint32_t epoch = alarm_.epoch();
    if (is_stopping_) return;
    Duration pause = tick;
    if (expecting_.load()) {
      last_expected = Clock::now();
      const bool was_served = was_served_.exchange(false, std::memory_order_relaxed);
      if (was_served) pace = {};
      if (!was_served) pause = pace.after(poll_alone(), least_pause());
    } else if (pace = {}; Clock::now() - last_expected > park_after) {
      is_parked_ = true;
      if (!expecting_.load()) alarm_.sleep(epoch);
      is_parked_ = false;
      continue;
    }
    if (pause != Duration{}) alarm_.sleep(epoch, pause);
  }
}

void Courier::sleep(Signal& signal, std::uint32_t epoch, Duration limit) {
  if (!caller_ || !may_call()) return signal.sleep(epoch, limit);
  Pace pace;
  for (const auto start = Clock::now(); signal.epoch() == epoch && Clock::now() - start < limit;)
    if (const Duration pause = pace.after(poll_alone()); pause != Duration{})
      signal.sleep(epoch, std::min(pause, limit));
}

void Courier::run(const std::function<void()>& change, const std::function<bool()>& is_done) {
  if (!may_call()) throw Error("only the thread that initialised MPI may wait for other ranks");
  const TracedActivity traced(executor_.tracer, Tracer::Activity::wait_for_ranks);
  const auto locked = [](const auto& function) {
    const std::lock_guard lock(Wire::lock);
    return function();
  };
  locked([&] {
    change();
    expect();
  });
  const auto is_over = [&] {
    const bool over = is_done();
    if (!std::ranges::all_of(channels_, &Channel::is_idle)) expect();
    return over;
  };
  for (Pace pace;;) {
    was_served_.store(true, std::memory_order_relaxed);
    const bool moved = poll_alone();
    if (locked(is_over)) return;
    if (const Duration pause = pace.after(moved); pause != Duration{})
      std::this_thread::sleep_for(pause);
    else
      std::this_thread::yield();
  }
}

void Courier::maximise(Channel& channel, std::span<std::int64_t> values) {
  run([&] { channel.maximise(values); }, [&] { return !channel.is_maximising(); });
}

}  // namespace plait::detail
