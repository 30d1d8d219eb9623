#include "sched/team.hpp"

#include <algorithm>
#include <bit>
#include <thread>
#include <utility>

#include "data/private_copies.hpp"
#include "sched/executor.hpp"
#include "sched/segment.hpp"

namespace plait::detail {
namespace {

using std::chrono::microseconds;

// In nanoseconds: a loop shorter than this is over before a team has gathered.
constexpr float least_shared = 3'000;
// Shorter lanes would mostly time their own cache misses, which makes a tiny loop look long.
constexpr float least_lane = 1'000;
// A worker's share is cut further, for others to take over, into pieces of at least this.
constexpr float least_piece = 20'000;
constexpr std::size_t most_pieces = 8;
constexpr std::size_t most_lanes = 16384;

// Workers that have been invited are normally at their lanes by then.
constexpr Duration head_start = microseconds(2);
constexpr Duration patience = microseconds(60);

enum ClaimState : std::uint64_t { released, claimed, ended };

}  // namespace

class Team::Ticket {
 public:
  explicit Ticket(std::uint64_t word) : bits(word) {}
  Ticket(std::uint64_t epoch, std::size_t lanes, bool blocks)
      : bits(epoch << 17 | lanes << 1 | (blocks ? 1 : 0)) {}

  [[nodiscard]] std::uint64_t epoch() const { return bits >> 17; }
  [[nodiscard]] std::size_t lanes() const { return (bits >> 1) % (1U << 16); }
  [[nodiscard]] bool blocks() const { return bits % 2 != 0; }
  [[nodiscard]] bool is_current(const Job& job) const {
    return job.ticket.load(std::memory_order_relaxed) == bits;
  }

  bool claim(Job& job, std::size_t lane) const {
    auto& word = job.claims[lane].word;
    std::uint64_t seen = word.load(std::memory_order_relaxed);
    return seen <= (epoch() << 2 | released) &&
           word.compare_exchange_strong(seen, epoch() << 2 | claimed, std::memory_order_acquire);
  }
  void leave(Job& job, std::size_t lane, ClaimState state) const {
    job.claims[lane].word.store(epoch() << 2 | state, std::memory_order_release);
  }

  std::uint64_t bits;
};

// A job that has not ended has a worker in it, so there are never more jobs than workers.
Team::Team(Executor& executor, std::size_t workers)
    : executor_(executor), workers_(workers), jobs_(std::min<std::size_t>(workers, 64)) {}

Team::Job* Team::take_job() {
  for (std::uint64_t taken = taken_.load(std::memory_order_relaxed);;) {
    const auto index = static_cast<std::size_t>(std::countr_one(taken));
    if (index < jobs_.size() &&
        taken_.compare_exchange_weak(taken, taken | std::uint64_t{1} << index,
                                     std::memory_order_acquire)) {
      Job& job = jobs_[index];
      if (!job.claims)
        job.claims = std::make_unique<Claim[]>(std::min(workers_ * most_pieces, most_lanes));
      return &job;
    }
    if (index >= jobs_.size()) return nullptr;
  }
}

std::size_t Team::lanes_for(const TaskType& type, std::size_t items) const {
  const float pace = type.pace->load(std::memory_order_relaxed);
  const float total = pace * static_cast<float>(items);
  if (workers_ == 1 || (pace != 0 && total < least_shared)) return 1;
  const auto workers = static_cast<float>(workers_);
  const float pieces =
      pace == 0 ? most_pieces : std::clamp<float>(total / workers / least_piece, 1, most_pieces);
  const std::size_t lanes = pace != 0 && total < workers * least_lane
                                ? static_cast<std::size_t>(total / least_lane)
                                : workers_ * static_cast<std::size_t>(pieces);
  return std::clamp<std::size_t>(items, 1, std::min(lanes, most_lanes));
}

void Team::run_slice(const TaskNode& task, std::size_t first, std::size_t last, unsigned worker,
                     bool timed) {
  const auto start = timed ? Clock::now() : Clock::time_point();
  {
    const TracedRun traced(executor_.tracer, task);
    task.type->run_slice(task.closure(), views_for(worker, task), first, last);
  }
  if (!timed || first == last) return;
  // It falls slowly: running a long loop alone by mistake is the dearer error.
  auto& pace = *task.type->pace;
  const float now =
      static_cast<float>((Clock::now() - start).count() + 1) / static_cast<float>(last - first);
  const float old = pace.load(std::memory_order_relaxed);
  if (now > 1.25F * old || now < 0.75F * old)
    pace.store(std::max(now, 0.75F * old), std::memory_order_relaxed);
}

void Team::run_alone(TaskNode& task, Replay* replay, std::size_t items, Lane& lane) {
  const auto start = is_timed(task) ? Clock::now() : Clock::time_point();
  bool succeeded = true;
  try {
    if (replay == nullptr) {
      run_slice(task, 0, items, lane.worker->id, true);
    } else {
      // Nothing else keeps the lanes of a plan for several workers in step here.
      for (bool all_ended = false; !all_ended;) {
        all_ended = true;
        for (std::size_t index = 0; index < items; ++index)
          all_ended = replay->advance(index, lane.worker->id) && all_ended;
      }
    }
  } catch (...) {
    executor_.failures.fail(task, std::current_exception());
    succeeded = false;
  }
  executor_.conclude(task, succeeded, start, lane);
}

void Team::lead(TaskNode& task, Lane& lane) {
  Replay* const replay =
      task.has(recorded) ? &segment_of(task).on_cpu(task.operands, workers_) : nullptr;
  if (replay != nullptr && executor_.tracer != nullptr)
    replay->trace(*executor_.tracer, task.ref());
  const std::size_t items = replay != nullptr ? replay->begin() : task.type->items(task.closure());
  const std::size_t lanes = replay != nullptr ? items : lanes_for(*task.type, items);
  Job* const job = lanes == 1 ? nullptr : take_job();
  if (job == nullptr) return run_alone(task, replay, items, lane);

  job->task = &task;
  job->replay = replay;
  job->items = items;
  job->failed.store(false, std::memory_order_relaxed);
  job->deserted.store(false, std::memory_order_relaxed);
  job->lanes_left.store(lanes, std::memory_order_relaxed);
  if (is_timed(task)) job->start = Clock::now();
  const Ticket last(job->ticket.load(std::memory_order_relaxed));
  job->ticket.store(Ticket(last.epoch() + 1, lanes, replay != nullptr).bits,
                    std::memory_order_release);
  executor_.cpu.gather_team(*lane.worker);
  serve(*job, lane);
}

void Team::help(Lane& lane) {
  for (Job& job : jobs_) {
    serve(job, lane);
    // The task in hand comes first. Any other job has workers of its own.
    if (lane.next != nullptr || !lane.ready.empty()) return;
  }
}

void Team::serve(Job& job, Lane& lane) {
  const Ticket ticket(job.ticket.load(std::memory_order_acquire));
  if (ticket.lanes() == 0) return;
  if (ticket.blocks())
    serve_replay(job, ticket, lane);
  else
    serve_range(job, ticket, lane);
}

void Team::fail(Job& job) {
  if (!job.failed.exchange(true)) executor_.failures.fail(*job.task, std::current_exception());
}

/// Returns whether that ended the job.
bool Team::count_off(Job& job, std::size_t lanes, Lane& lane) {
  if (lanes == 0 || job.lanes_left.fetch_sub(lanes, std::memory_order_acq_rel) != lanes)
    return false;
  TaskNode& task = *job.task;
  const bool succeeded = !job.failed.load(std::memory_order_relaxed);
  const auto start = job.start;
  job.ticket.store(
      Ticket(Ticket(job.ticket.load(std::memory_order_relaxed)).epoch(), 0, false).bits,
      std::memory_order_relaxed);
  taken_.fetch_and(~(std::uint64_t{1} << (&job - jobs_.data())), std::memory_order_release);
  executor_.conclude(task, succeeded, start, lane);
  // The others linger for the next job, so they do not count as idle.
  if (lane.next == nullptr && lane.ready.empty()) executor_.progress.report();
  return true;
}

void Team::serve_range(Job& job, Ticket ticket, Lane& lane) {
  Worker& self = *lane.worker;
  const std::size_t lanes = ticket.lanes();
  std::size_t done = 0;
  const auto take = [&](std::size_t index) {
    if (!ticket.claim(job, index)) return;
    if (done++ == 0) executor_.cpu.sleep.recruit();
    try {
      if (!job.failed.load(std::memory_order_relaxed))
        run_slice(*job.task, slice_start(job.items, lanes, index),
                  slice_start(job.items, lanes, index + 1), self.id, index == lanes / 2);
    } catch (...) {
      fail(job);
    }
  };

  const std::size_t first = slice_start(lanes, workers_, self.id);
  const std::size_t end = slice_start(lanes, workers_, self.id + 1);
  for (std::size_t index = first; index < end; ++index) take(index);
  self.was_in_team = true;
  if (count_off(job, std::exchange(done, 0), lane)) return;

  // Looking at the other lanes disturbs their workers, and mostly the job ends without it.
  for (const auto until = Clock::now() + head_start; Clock::now() < until; relax())
    if (!ticket.is_current(job)) return;
  for (std::size_t i = 1; i <= lanes && ticket.is_current(job); ++i)
    take((first + lanes - i) % lanes);
  count_off(job, done, lane);
}

/// Runs a claimed lane until it ends, or until waiting in it is no longer the best use of a worker.
bool Team::follow(Job& job, std::size_t index, unsigned worker, bool& moved) {
  Replay& replay = *job.replay;
  Clock::time_point blocked_since;
  try {
    for (unsigned round = 1; !job.failed.load(std::memory_order_relaxed); ++round) {
      const std::uint64_t before = replay.position(index);
      if (replay.advance(index, worker)) return true;
      if (replay.position(index) != before) {
        moved = true;
        round = 0;
        if (job.deserted.load(std::memory_order_relaxed) && job.deserted.exchange(false))
          executor_.cpu.gather_team(executor_.workers[worker]);
      } else if (round == 16) {
        blocked_since = Clock::now();
      } else if (round % 16 == 0 && Clock::now() - blocked_since > patience) {
        return false;
      }
      if (round % 16 == 8 &&
          job.crew.load(std::memory_order_relaxed) < job.lanes_left.load(std::memory_order_relaxed))
        return false;
      relax();
    }
  } catch (...) {
    fail(job);
  }
  return true;
}

void Team::serve_replay(Job& job, Ticket ticket, Lane& lane) {
  Worker& self = *lane.worker;
  self.was_in_team = true;
  job.crew.fetch_add(1);
  for (auto last_move = Clock::now();;) {
    bool any_free = false;
    bool moved = false;
    for (std::size_t i = 0; i < ticket.lanes() && ticket.is_current(job); ++i) {
      const std::size_t index = (self.id + i) % ticket.lanes();
      if (!ticket.claim(job, index)) continue;
      if (!std::exchange(any_free, true) && i == 0) executor_.cpu.sleep.recruit();
      const bool over = follow(job, index, self.id, moved);
      ticket.leave(job, index, over ? ended : released);
      if (over) count_off(job, 1, lane);
    }
    if (moved) last_move = Clock::now();
    if (any_free && ticket.is_current(job)) {
      if (Clock::now() - last_move < patience) continue;
      job.deserted.store(true, std::memory_order_relaxed);
    }

    // The last one stays: with nobody else in the job, some lane is free and can go on. By now
    // that may be a later job.
    if (job.crew.fetch_sub(1) != 1) return;
    ticket = Ticket(job.ticket.load());
    if (ticket.lanes() == 0 || !ticket.blocks()) return;
    job.crew.fetch_add(1);
    executor_.set_aside(lane);
  }
}

}  // namespace plait::detail
