#include <bit>
#include <cstdio>
#include <mutex>

#include <plait/runtime.hpp>

#include "base/settings.hpp"
#include "runtime/core.hpp"

namespace plait {
namespace detail {
namespace {

std::uint64_t next_id() {
  static std::atomic<std::uint64_t> count{0};
  return ++count;
}

Handle first_handle(std::unique_ptr<Node> node, const std::shared_ptr<Core>& core) {
  node->core = core.get();
  node->keeps_core = core;
  node->references.store(1, std::memory_order_relaxed);
  node->referenced_below = 1;
  return Handle(node.release());
}

}  // namespace

Core::Core(const Config& complete_config)
    : config(complete_config), id(next_id()), executor(config, submit_lock) {}

void Core::close() noexcept {
  waits.release_all();
  try {
    waits.all(true);
  } catch (const TaskError& error) {
    std::fprintf(stderr, "plait: the runtime ended with an error that no wait() saw: %s\n",
                 error.what());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "plait: the runtime cannot end: %s\n", error.what());
    std::terminate();
  }
  // Another thread may be dropping a handle just now, which can add tasks.
  for (;; std::this_thread::yield()) {
    const std::lock_guard lock(submit_lock);
    closed = executor.progress.all_finished();
    if (closed) break;
  }
  executor.stop();
}

}  // namespace detail

BackendInfo probe(const Backend& backend) { return backend.probe(); }

Runtime::Runtime(const Config& config)
    : core_(std::make_shared<detail::Core>(detail::complete(config))) {}

Runtime::~Runtime() { core_->close(); }

void Runtime::wait() { core_->waits.all(true); }
void Runtime::drain() { core_->waits.all(false); }
void Runtime::wait(Task task) { core_->waits.one(task); }

unsigned Runtime::cpu_workers() const { return core_->config.cpu_workers; }

unsigned Runtime::start(const Backend& backend) {
  return static_cast<unsigned>(std::popcount(core_->executor.devices.start(backend)));
}

detail::Handle Runtime::adopt_view(const detail::ErasedLayout& layout, const void* view) {
  auto node = std::make_unique<detail::Node>(layout, view);
  node->registered = true;
  const std::lock_guard lock(core_->submit_lock);
  core_->registry.add(*node);
  return detail::first_handle(std::move(node), core_);
}

detail::Handle Runtime::create_like(const detail::ErasedLayout& layout, const void* shape) {
  auto node = detail::Node::like(layout, shape);
  node->value = detail::Value::none;
  return detail::first_handle(std::move(node), core_);
}

}  // namespace plait
