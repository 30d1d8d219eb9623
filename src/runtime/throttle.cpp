#include "runtime/throttle.hpp"

#include <algorithm>
#include <mutex>

#include "runtime/core.hpp"

namespace plait::detail {
namespace {

constexpr Duration usual_patience = std::chrono::milliseconds(200);
// For a submitter that tasks may well be waiting for: a task, or the holder of a scoped access
// or of a gate.
constexpr Duration short_patience = std::chrono::milliseconds(2);
constexpr std::uint64_t chunks_of_a_producer = 3;

}  // namespace

Throttle::Throttle(Core& core)
    : core_(core),
      window_(
          std::clamp<std::size_t>(core.config.max_pending / TaskPool::chunk_size, 1, 1U << 20)) {}

bool Throttle::ends_window() {
  const std::lock_guard lock(core_.submit_lock);
  const std::uint64_t generation = core_.executor.pool.generation();
  if (generation - window_start_ <= window_) return false;
  window_start_ = generation;
  return true;
}

void Throttle::wait_for_room() {
  core_.watchdog.wake();
  Shuffle* const shuffle = core_.executor.shuffle.get();
  if (shuffle == nullptr) return wait_for_workers();
  // Where the submitter stops and goes on must not depend on timing.
  if (core_.executor.is_own_thread() || !ends_window()) return;
  // Tasks that submit more of themselves never come to rest.
  const std::uint64_t last = shuffle->program_turns() + 4 * window_ * TaskPool::chunk_size;
  const std::function<bool()> has_had_enough = [&] { return shuffle->program_turns() >= last; };
  const BlockedCall blocked(core_, "submit()", has_had_enough);
  shuffle->await_rest(has_had_enough);
  // What tasks have submitted meanwhile must not end the next window at once.
  ends_window();
  wait_for_workers();
}

/// It is called once for each chunk that the caller opens.
Throttle::Kind Throttle::callers_kind() const {
  const Executor& executor = core_.executor;
  if (!executor.is_own_thread()) return program;
  thread_local const TaskNode* last = nullptr;
  thread_local std::uint64_t chunks = 0;
  const TaskNode* const task = Executor::host_task();
  chunks = task != nullptr && std::exchange(last, task) == task ? chunks + 1 : 1;
  if (chunks < chunks_of_a_producer) return spawner;
  if (executor.this_worker() == nullptr) return io_producer;
  return executor.workers.size() > 1 ? cpu_producer : spawner;
}

void Throttle::allow_more(Kind kind) {
  allowed_[kind].store(core_.executor.pool.chunks_out() + window_, std::memory_order_relaxed);
  core_.executor.progress.signal.notify();
}

void Throttle::wait_for_workers() {
  Executor& executor = core_.executor;
  const Kind kind = callers_kind();
  if (kind == program) executor.cpu.submitter.note_chunk();
  if (executor.pool.chunks_out() < limit(kind) || executor.pause.is_on()) return;
  core_.require_threads("submit()");

  const auto waiting = executor.progress.wait_for_room();
  if (waiting_spawners_ != 0) allow_more(spawner);
  if (kind == spawner) {
    if (waiting.place() != 0) return;
    const Progress::Waiting as_spawner(waiting_spawners_);
    sleep_until_room(kind);
  } else if (kind == cpu_producer) {
    const Progress::Waiting as_producer(waiting_cpu_producers_);
    if (as_producer.place() >= executor.workers.size() / 2) return allow_more(kind);
    sleep_until_room(kind);
  } else {
    sleep_until_room(kind);
  }
}

void Throttle::sleep_until_room(Kind kind) {
  const TaskPool& pool = core_.executor.pool;
  Progress& progress = core_.executor.progress;
  SubmitterCpu& own_cpu = core_.executor.cpu.submitter;
  const bool in_task = kind != program;
  const Duration patience =
      in_task || core_.executor.closed_gates != 0 || core_.waits.this_thread_holds()
          ? short_patience
          : usual_patience;

  const TracedActivity traced(in_task ? nullptr : core_.tracer.get(),
                              Tracer::Activity::wait_for_room);
  own_cpu.vacate();
  std::uint64_t finished = progress.finished();
  auto last_progress = Clock::now();
  for (;;) {
    const std::size_t resume_at = limit(kind) - (window_ + 1) / 2;
    progress.resume_submitters_at(resume_at);
    const std::uint32_t epoch = progress.signal.epoch();
    if (pool.chunks_out() <= resume_at) break;
    core_.executor.sleep(epoch, patience / 2);

    const auto now = Clock::now();
    if (const std::uint64_t before = std::exchange(finished, progress.finished());
        before != finished)
      last_progress = now;
    const bool same_silence = finished_at_growth_.load() == finished;
    if (now - last_progress >= patience * (same_silence ? 1 : windows_.load())) {
      finished_at_growth_.store(finished);
      ++windows_;
      return;
    }
  }
  if (!in_task) own_cpu.resume();
}

}  // namespace plait::detail
