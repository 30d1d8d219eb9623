#include <algorithm>
#include <cstdio>
#include <mutex>

#include <plait/runtime.hpp>

#include "base/settings.hpp"
#include "graph/edges.hpp"
#include "runtime/core.hpp"
#include "runtime/handles.hpp"
#include "runtime/recording.hpp"
#include "runtime/submit.hpp"

namespace plait {
namespace detail {
namespace {

Handle first_handle(std::unique_ptr<Node> node, const std::shared_ptr<Core>& core) {
  node->core = core.get();
  node->keeps_core = core;
  node->references.store(1, std::memory_order_relaxed);
  node->referenced_below = 1;
  update_quick_modes(*node);
  if (core->checker) {
    const std::lock_guard lock(core->submit_lock);
    core->checker->watch(*node);
  }
  return Handle(node.release());
}

void wait_for_all(Core& core, bool give_back) {
  if (core.distributor)
    core.distributor->wait(give_back);
  else
    core.waits.all(give_back);
}

}  // namespace

Core& core_of(Runtime& runtime) { return *runtime.core_; }

Handle adopt_unchecked(Core& core, const ErasedLayout& layout, const void* view, bool has_value) {
  auto node = std::make_unique<Node>(layout, view);
  if (!has_value) node->value = Value::none;
  return first_handle(std::move(node), core.shared_from_this());
}

std::uint32_t next_id() {
  static std::atomic<std::uint32_t> count{0};
  return ++count;
}

Core::Core(const Config& complete_config)
    : config(complete_config),
      id(next_id()),
      tracer(Tracer::open(config.trace_file.value_or(""), config.cpu_workers)),
      spill(config.host_memory == 0 ? nullptr
                                    : std::make_unique<Spill>(config.spill_directory,
                                                              config.host_memory, tracer.get())),
      executor(config, submit_lock, tracer.get()) {
  if (const int check = config.check.value_or(0); check != 0) {
    checker = std::make_unique<Checker>(check == 2, executor.pool, submit_lock.bare);
    seals = std::make_unique<Seals>(*this);
  }
  if (config.seed) executor.shuffle = std::make_unique<Shuffle>(executor, *config.seed);
  executor.inspection = {checker.get(), config.seed};
  if (executor.inspection) ++recorders;
}

const char this_copy = 0;

void Core::require_this_copy() const {
  if (is_of_this_copy()) return;
  throw Error(
      "this runtime was made by another copy of Plait in the process; have them share one, by "
      "linking the program with -rdynamic, or by loading its libraries with RTLD_GLOBAL");
}

void Core::require_threads(const char* call) const {
  if (!is_forked()) return;
  throw Error(std::string(call) +
              " would wait for ever, since fork() has left the runtime's threads behind; a child "
              "cannot use its parent's runtime");
}

void Core::close() noexcept {
  if (is_stranded()) {
    kept_ = shared_from_this();
    return;
  }
  while (executor.resume()) {
  }
  waits.release_all();
  try {
    waits.all(true, Failures::Report::news);
  } catch (const TaskError& error) {
    std::fprintf(stderr, "plait: the runtime ended with an error that no wait() saw: %s\n",
                 error.what());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "plait: the runtime cannot end: %s\n", error.what());
    std::terminate();
  }
  const std::lock_guard until_stopped(closing);
  // Another thread may be dropping a handle just now, which can add tasks.
  for (;; std::this_thread::yield()) {
    const std::lock_guard lock(submit_lock);
    closed = executor.progress.all_finished();
    if (closed) break;
  }
  watchdog.stop();
  executor.stop();
  executor.models.save();
  if (tracer) tracer->close();
}

}  // namespace detail

BackendInfo probe(const Backend& backend) { return backend.probe(); }

Runtime::Runtime(const Config& config)
    : core_(std::make_shared<detail::Core>(detail::complete(config))) {}

Runtime::~Runtime() { core_->close(); }

void Runtime::wait() { detail::wait_for_all(*core_, true); }
void Runtime::drain() { detail::wait_for_all(*core_, false); }
void Runtime::wait(Task task) { core_->waits.one(task); }

Group Runtime::group() {
  Group made{std::make_shared<detail::GroupState>()};
  made.state->runtime = core_->id;
  return made;
}

void Runtime::cancel(Task task) {
  detail::require_callable(*core_, "cancel()");
  if (task.id == 0) return;
  if (task.runtime != core_->id)
    throw Error("cancel() got a task of another runtime or of a recording");
  const detail::TaskRef ref(task.id);
  detail::Executor& executor = core_->executor;
  // The lock keeps the task's slot from being reused.
  const std::lock_guard lock(core_->submit_lock);
  if (is_met(executor.pool, ref)) return;
  executor.failures.cancel(ref, executor.pool.horizon());
  const detail::TaskNode& node = executor.pool.at(ref.index());
  if (node.type != &detail::launch_end) return;
  for (const detail::TaskRef segment : std::span(node.edges(), node.explicit_edges))
    executor.failures.cancel(segment, executor.pool.horizon());
}

void Runtime::cancel(const Group& group) {
  detail::require_callable(*core_, "cancel()");
  if (!group.state || group.state->runtime != core_->id)
    throw Error("cancel() got a group that is empty or of another runtime");
  group.state->cancelled = true;
}

unsigned Runtime::cpu_workers() const { return core_->config.cpu_workers; }

Place Runtime::workers(std::vector<unsigned> which) {
  std::sort(which.begin(), which.end());
  which.erase(std::unique(which.begin(), which.end()), which.end());
  if (which.empty() || which.back() >= cpu_workers())
    throw Error("workers() takes at least one number, and each below " +
                std::to_string(cpu_workers()));
  return {.cpu_only = true, .crew = &core_->executor.cpu.crews.with(which)};
}

int Runtime::this_worker() const {
  const detail::Worker* const worker = core_->executor.this_worker();
  return worker == nullptr ? -1 : static_cast<int>(worker->id);
}

void Runtime::pause() {
  // Under the lock, since lined-up tasks do not look at the pause.
  const std::lock_guard lock(core_->submit_lock);
  core_->executor.pause.begin();
}

void Runtime::resume() {
  if (!core_->executor.resume()) throw Error("resume() has no pause() before it");
}

unsigned Runtime::start(const Backend& backend) {
  detail::Devices& devices = core_->executor.devices;
  return devices.require(devices.family(backend));
}

detail::Handle Runtime::adopt_view(const detail::ErasedLayout& layout, const void* view) {
  auto node = std::make_unique<detail::Node>(layout, view);
  node->registered = true;
  {
    const std::lock_guard lock(core_->submit_lock.bare);
    core_->registry.add(*node);
  }
  return detail::first_handle(std::move(node), core_);
}

detail::Handle Runtime::create_like(const detail::ErasedLayout& layout, const void* shape,
                                    bool has_value) {
  auto node = detail::Node::like(layout, shape, core_->spill.get());
  if (!has_value) node->value = detail::Value::none;
  return detail::first_handle(std::move(node), core_);
}

}  // namespace plait
