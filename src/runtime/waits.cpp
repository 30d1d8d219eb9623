#include "runtime/waits.hpp"

#include <algorithm>

#include "base/listing.hpp"
#include "graph/edges.hpp"
#include "runtime/batch.hpp"
#include "runtime/holds.hpp"
#include "runtime/partitions.hpp"
#include "runtime/recording.hpp"
#include "runtime/submit.hpp"

namespace plait::detail {
namespace {

constexpr Duration spin_time = std::chrono::microseconds(60);
constexpr std::uint64_t few_tasks = 2;
constexpr Duration first_check = std::chrono::milliseconds(10);
constexpr Duration longest_check = std::chrono::seconds(1);

void seal_idle(Core& core) {
  if (!core.seals) return;
  const std::lock_guard lock(core.submit_lock);
  core.seals->seal_idle();
}

}  // namespace

void Waits::require_outside_task(const char* call) const {
  require_callable(core_, call);
  if (core_.executor.is_own_thread())
    throw Error(std::string("a task called ") + call +
                ", which blocks; submit the rest of its work as another task");
}

void Waits::block(const Blocked& self, const std::function<bool()>& done) {
  const TracedActivity traced(core_.tracer.get(), Tracer::Activity::wait);
  Progress& progress = core_.executor.progress;
  Signal& signal = progress.signal;
  SubmitterCpu& own_cpu = core_.executor.cpu.submitter;
  own_cpu.vacate();
  own_cpu.note_waiting();
  std::uint32_t epoch = signal.epoch();
  if (done()) return;
  // Watching the condition itself saves the signal's way from core to core. But that of a wait for
  // all tasks is in the workers' counts, which is a bother to them if many tasks are left.
  if (self.target != nullptr) {
    if (progress.spin_for_one(done, spin_time)) return;
  } else if (progress.unfinished() <= few_tasks) {
    if (spin_until(done, spin_time)) return;
  } else if (signal.spin(epoch, spin_time) && done()) {
    return;
  }

  BlockedCall blocked(core_, self.call, done);
  std::unique_lock lock(mutex_);
  blocked_.push_back(&self);
  std::string deadlock;
  auto check_at = Clock::now() + first_check;
  for (Duration period = first_check; deadlock.empty();) {
    // Only scoped accesses can close a cycle, and only a thread that holds one needs to look.
    const bool holds = std::any_of(scoped_.begin(), scoped_.end(),
                                   [&](const auto& hold) { return hold->thread == self.thread; });
    lock.unlock();
    epoch = signal.epoch();
    const bool over = done();
    if (!over) blocked.sleep(epoch, holds ? period : Signal::forever);
    lock.lock();
    if (over) break;
    if (holds && Clock::now() >= check_at) {
      const std::lock_guard submitting(core_.submit_lock);
      deadlock = find_deadlock(core_.executor.pool, scoped_, blocked_, self);
      period = std::min(2 * period, longest_check);
      check_at = Clock::now() + period;
    }
  }
  std::erase(blocked_, &self);
  if (!deadlock.empty()) throw Error(deadlock);
}

void Waits::start_write_backs() {
  // The full lock would close the lineup, only to wait for its tasks.
  if (const std::lock_guard lock(core_.submit_lock.bare); core_.unsettled.nodes().empty()) return;
  Batch batch(core_);
  // Each starts as soon as its own last writer is done, and overlaps the remaining tasks.
  for (Node* node : core_.unsettled.nodes()) {
    batch.merge_reduction(*node);
    if (node->away) batch.add_on_host({{node, Mode::read}});
  }
}

/// With no task left: returns whether all values are on the host, and if so forgets other copies.
bool Waits::settle() {
  const auto& nodes = core_.unsettled.nodes();
  if (nodes.empty()) return true;
  if (std::any_of(nodes.begin(), nodes.end(), [](const Node* node) {
        return node->away || node->order.is_group(Mode::reduce);
      }))
    return false;
  const std::lock_guard lock(core_.executor.coherence.lock);
  while (!nodes.empty()) {
    Node& node = *nodes.back();
    Coherence::give_back(node);

    node.managed = false;
    core_.unsettled.remove(node);
  }
  return true;
}

void Waits::all(bool give_back, Failures::Report report) {
  const char* const call = give_back ? "wait()" : "drain()";
  require_outside_task(call);
  Progress& progress = core_.executor.progress;
  const auto waiting = progress.wait_for_all();
  for (;;) {
    if (give_back) start_write_backs();
    block({call, nullptr}, [&] { return progress.all_finished(); });

    // Tasks or other threads may have submitted more meanwhile.
    std::vector<std::unique_ptr<Node>> dead;
    Batch batch(core_);
    if (!progress.all_finished()) continue;
    // Left open, a failed reduction would later pass for a good one.
    Failures& failures = core_.executor.failures;
    for (Node* node : failures.poisoned()) batch.merge_reduction(*node);
    if (!progress.all_finished() || (give_back && !settle())) continue;
    dead = leftovers.take_all(core_.executor);
    if (core_.executor.open_holds == 0 && core_.executor.closed_gates == 0)
      core_.executor.pool.raise_horizon();
    core_.throttle.reset();
    if (give_back) core_.executor.placement.outlook.end();
    if (core_.seals && give_back) core_.seals->give_back();
    if (core_.seals && !give_back) core_.seals->seal_idle();
    if (const auto error = failures.take(report)) throw TaskError(*error);
    return;
  }
}

void Waits::await(const std::shared_ptr<Hold>& hold, const char* call) {
  if (!hold->is_waiting()) return;
  const auto waiting = core_.executor.progress.wait_for_one();
  try {
    block({call, hold.get()}, [&] { return !hold->is_waiting(); });
  } catch (...) {
    core_.executor.release(*hold);
    throw;
  }
}

void Waits::throw_failure(const std::string& consequence) {
  const auto error = core_.executor.failures.tell();
  // Or another thread's wait() has taken the details.
  if (!error) throw TaskError(consequence + ": a task was cancelled", nullptr);
  throw TaskError(consequence + ": " + error->what(), error->cause());
}

void Waits::one(Task task) {
  require_outside_task("wait(task)");
  if (task.rank != 0 && core_.distributor) task = core_.distributor->follow(task);
  if (task.id == 0) return;
  if (task.runtime != core_.id)
    throw Error("wait(task) got a task of another runtime or of a recording");
  const TaskRef ref(task.id);
  Executor& executor = core_.executor;
  std::shared_ptr<Hold> hold;
  if (Batch batch(core_); !is_met(executor.pool, ref)) hold = record_hold(batch, {}, {&task, 1});
  if (hold) {
    await(hold, "wait(task)");
    executor.release(*hold);
  }
  if (executor.failures.any() && executor.failures.has_failed(ref))
    throw_failure("the awaited task failed or was skipped");
  seal_idle(core_);
}

std::shared_ptr<Hold> Waits::acquire(Use use) {
  require_outside_task("acquire()");
  if (use.mode != Mode::read && !is_exclusive(use.mode))
    throw Error("acquire() takes a read(), write() or update() access");
  std::shared_ptr<Hold> hold;
  {
    Batch batch(core_);
    const auto who = [] { return "acquire()"; };
    check_handle(core_, use, who);
    if (is_distributed(*use.node)) core_.distributor->acquire(batch, use);
    prepare_uses(batch, {&use, 1}, who);
    hold = record_hold(batch, {&use, 1}, {});
  }
  await(hold, "acquire()");
  if (hold->lacks_input) {
    core_.executor.release(*hold);
    std::unique_lock lock(core_.submit_lock);
    const std::string name = describe(*use.node);
    lock.unlock();
    throw_failure(name + " has no value");
  }
  seal_idle(core_);
  const std::lock_guard lock(mutex_);
  return enlist(scoped_, std::move(hold), &Hold::scoped_at);
}

void Waits::write_back(Node& node) {
  std::shared_ptr<Hold> hold;
  {
    Batch batch(core_);
    if (is_distributed(node)) core_.distributor->write_back(batch, node);
    make_usable(batch, node, Level::write);
    const Use use{&node, Mode::update};
    hold = record_hold(batch, {&use, 1}, {});
  }
  await(hold, "dropping the last copy of a handle");
  core_.executor.release(*hold);
}

void Waits::release(Hold& hold) {
  {
    const std::lock_guard lock(mutex_);
    // `release_all` may have taken it off the list.
    if (is_listed(scoped_, hold, &Hold::scoped_at)) unlist(scoped_, hold, &Hold::scoped_at);
  }
  if (core_.seals && !is_rehearsing) {
    const std::lock_guard lock(core_.submit_lock);
    core_.seals->seal(hold);
  }
  core_.executor.release(hold);
}

void Waits::release_all() {
  std::unique_lock lock(mutex_);
  const auto holds = std::exchange(scoped_, {});
  lock.unlock();
  for (const auto& hold : holds) core_.executor.release(*hold);
}

bool Waits::this_thread_holds(const Node* whole) {
  const std::lock_guard lock(mutex_);
  return std::any_of(scoped_.begin(), scoped_.end(), [&](const auto& hold) {
    return hold->thread == std::this_thread::get_id() &&
           (whole == nullptr || &hold->node->root() == whole);
  });
}

}  // namespace plait::detail
