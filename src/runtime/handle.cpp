// What a program can do with a handle, besides giving it to tasks.
#include <mutex>
#include <span>

#include "runtime/handles.hpp"
#include "runtime/partitions.hpp"
#include "runtime/recording.hpp"
#include "runtime/submit.hpp"

namespace plait::detail {
namespace {

constexpr TaskType no_kernel;

TaskNode& add_prefetch(Batch& batch, Use use, const Place& device) {
  Extras extras;
  extras.place = device;
  const unsigned flags =
      batch.core().executor.placement.foresee(no_kernel, {}, 0, {&use, 1}, false, extras);
  return batch.add({.type = &no_kernel,
                    .uses = {&use, 1},
                    .name = "prefetch",
                    .flags = flags | light | internal,
                    .extras = &extras});
}

Node& checked(Node* node) {
  if (node == nullptr) throw Error("the handle is empty");
  return *node;
}

Node& in_open_runtime(Node* node) {
  if (checked(node).core->closed) throw Error("the handle's runtime is gone");
  return *node;
}

}  // namespace

void throw_error(const char* message) { throw Error(message); }

const void* Handle::host_view() const { return checked(node_).host.data(); }

std::string Handle::name() const {
  const std::lock_guard lock(checked(node_).core->submit_lock);
  return node_->name;
}

void Handle::set_name(std::string_view name) const {
  const std::lock_guard lock(checked(node_).core->submit_lock);
  node_->name = name;
}

void Handle::set_reducer(std::shared_ptr<const Reducer> reducer) const {
  if (is_reduced_in_recording(checked(node_)))
    throw Error("a recording cannot change a reduction that it has already used");
  const std::lock_guard lock(node_->core->submit_lock);
  node_->reducer.swap(reducer);
}

void Handle::invalidate() const {
  Node& node = in_open_runtime(node_);
  require_callable(*node.core, "invalidate()");
  if (node.layout->has_pattern)
    throw Error("data with a pattern cannot be invalidated, since no task can write it");
  Batch batch(*node.core);
  if (is_distributed(node)) node.core->distributor->invalidate(batch, node);
  discard_value(batch, node);
}

void Handle::prefetch(const Place& place) const {
  Node& node = in_open_runtime(node_);
  Executor& executor = node.core->executor;
  require_callable(*node.core, "prefetch()");
  if (place.backend == nullptr && !place.cpu_only) throw Error("prefetch() needs a place");
  if (!place.cpu_only)
    if (const std::string why_not = executor.devices.provide_for(no_kernel, place);
        !why_not.empty())
      throw Error("prefetch() cannot run: " + why_not);

  Batch batch(*node.core);
  // The ranks that have no copy have nothing to bring.
  if (is_distributed(node) && value_of(node) != Value::full) return;
  Use use{&node, Mode::read};
  prepare_uses(
      batch, {&use, 1}, [] { return "prefetch()"; },
      place.cpu_only ? Bound::for_host : Bound::for_device);
  if (place.cpu_only) return batch.add_on_host({use});
  add_prefetch(batch, use, place);
}

Task prefetch(Node& node, const Place& device) {
  Batch batch(*node.core);
  Use use{&node, Mode::read};
  prepare_uses(
      batch, {&use, 1}, [] { return "prefetch()"; }, Bound::for_device);
  return {add_prefetch(batch, use, device).ref().bits(), node.core->id};
}

std::vector<Handle> Handle::partition(const void* views, std::size_t count, bool known_good) const {
  Node& parent = in_open_runtime(node_);
  const std::span bytes(static_cast<const std::byte*>(views), count * parent.layout->view_bytes);
  std::vector<Handle> handles;
  handles.reserve(count);
  if (count == 0) return handles;
  std::vector<std::unique_ptr<Node>> dead;
  Batch batch(*parent.core);
  Partition* found = parent.cuts.find(bytes);
  if (found == nullptr) {
    auto partition = std::make_unique<Partition>(parent, bytes);
    if (!known_good) {
      check_cut(*partition);
      if (leaves_gaps(*partition)) partition->gaps = Value::full;
    }
    if (parent.cuts.is_worth_sweeping(count)) dead = drop_unused_partitions(batch, parent);
    found = &parent.cuts.add(std::move(partition));
  }
  for (const auto& part : found->parts) handles.push_back(refer_to(*part));
  return handles;
}

HeldAccess::HeldAccess(Core& core, Use use) : hold_(core.waits.acquire(use)) {
  handle_ = share(*use.node);
}

HeldAccess::~HeldAccess() { handle_.node()->core->waits.release(*hold_); }

}  // namespace plait::detail
