#include "sched/executor.hpp"

#include <algorithm>

#include "sched/driver.hpp"
#include "sched/ending.hpp"

namespace plait::detail {

Executor::Executor(const Config& config, SubmitLock& lock, Tracer* trace)
    : submit_lock(lock),
      tracer(trace),
      workers(config.cpu_workers),
      cpu(workers, lock, progress),
      models(config.model_directory.value_or("")),
      devices(*this, config),
      placement(*this, config),
      team_(*this, config.cpu_workers) {
  cpu.submitter.note_waiting();
  try {
    for (Worker& worker : workers) {
      worker.id = static_cast<unsigned>(threads_.size());
      threads_.emplace_back("plait-cpu", [this, &worker] { work(worker); });
    }
  } catch (...) {
    stop();
    throw;
  }
}

void Executor::stop() {
  cpu.sleep.stop();
  threads_.clear();
  io_.stop();
  devices.stop();
  if (shuffle) shuffle->stop();
  coherence.close();
}

bool Executor::is_idle() const {
  return cpu.is_idle() && std::all_of(devices.drivers().begin(), devices.drivers().end(),
                                      [](const auto& driver) { return driver->is_idle(); });
}

void Executor::dismiss(TaskNode& task) {
  Lane lane;
  end_attended(task, lane);
  flush(lane);
}

void Executor::open_gate(TaskNode& gate) {
  Lane lane;
  --closed_gates;
  end(gate, lane);
  flush(lane);
}

bool Executor::resume() {
  TaskList kept;
  if (!pause.end(kept)) return false;
  // One by one, so that the most urgent is the first that a worker can see.
  Lane lane;
  while (TaskNode* task = kept.pop()) {
    if (task->flags == 0 || (task->has(staged) && !task->has(blocking)))
      offer(*task, lane);
    else
      dispatch(*task, lane);
  }
  flush(lane);
  return true;
}

void Executor::start(TaskList tasks) {
  Lane lane;
  wake(tasks, lane);
  flush(lane);
}

void Executor::sleep(std::uint32_t epoch, Duration limit) {
  if (Poller* poller = cpu.poller())
    poller->sleep(progress.signal, epoch, limit);
  else
    progress.signal.sleep(epoch, limit);
  cpu.submitter.note_waiting();
  // Waking has probably interrupted a searcher, which has to count itself out.
  if (progress.all_finished()) give_way();
}

}  // namespace plait::detail
