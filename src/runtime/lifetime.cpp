// The life of a handle: its references, and its end.
#include <algorithm>
#include <array>
#include <cstdio>
#include <exception>
#include <mutex>

#include <plait/detail/closure.hpp>

#include "graph/edges.hpp"
#include "runtime/handles.hpp"
#include "runtime/partitions.hpp"

namespace plait::detail {
namespace {

/// Nodes to free, once their tasks are done.
struct Remains {
  Core* core;
  std::vector<std::unique_ptr<Node>> nodes;
};

void forget_failures(void* closure, void* const* /*operands*/) {
  const auto& remains = *static_cast<Remains*>(closure);
  // A report that has seen one of their tasks unfinished may still be naming the nodes.
  const std::lock_guard lock(remains.core->submit_lock);
  for (const auto& top : remains.nodes)
    for_each_below(*top, [&](Node& node) { remains.core->executor.failures.forget(node); });
}
constexpr TaskType remains_type = task_type_of<Remains>(forget_failures);

void free_after_tasks(Batch& batch, std::vector<std::unique_ptr<Node>> nodes) {
  std::vector<Use> uses;
  unsigned flags = internal | orders_only | discards;
  for (const auto& top : nodes) {
    for_each_below(*top, [&](Node& node) {
      batch.core().unsettled.remove(node);
      uses.push_back({&node, Mode::write});
      if (node.met_device) flags |= coherent;
    });
  }
  Remains remains{&batch.core(), std::move(nodes)};
  batch.add_raw({.type = &remains_type, .closure = &remains, .uses = uses, .flags = flags});
}

/// Whether nothing is left to do for the node and its parts.
bool is_at_rest(Node& top) {
  const Executor& executor = top.core->executor;
  bool at_rest = true;
  for_each_below(top, [&](const Node& node) {
    at_rest = at_rest && !node.met_device && !node.turns && !node.order.is_group(Mode::reduce) &&
              are_done(executor.pool, node.order);
  });
  return at_rest && !executor.failures.any();
}

void count_referenced(Node& node, int change) {
  for (Node* above = &node; above != nullptr; above = above->parent())
    above->referenced_below += change;
}

void drop(Node& node) {
  Node& root = node.root();
  const std::shared_ptr<Core> core = root.keeps_core;
  // These are freed after the lock, since elements can have destructors.
  std::unique_ptr<Node> dead;
  std::array<std::unique_ptr<Node>, 2> older;
  std::optional<Batch> batch(std::in_place, *core);

  const bool gives_back = root.registered && (&node == &root || root.referenced_below == 1);
  if (gives_back && core->seals) Seals::give_back(root);
  if (gives_back && !core->closed && !core->executor.is_own_thread() &&
      (is_distributed(root) || !is_at_rest(root)) && !core->is_forked()) {
    batch.reset();
    // A part that this thread holds outlives the whole, and takes over the wait.
    if (!core->waits.this_thread_holds(&root)) core->waits.write_back(root);
    batch.emplace(*core);
  }
  count_referenced(node, -1);
  if (root.referenced_below != 0) return;

  dead.reset(&root);
  if (core->checker) core->checker->forget(root);
  const bool is_spread = is_distributed(root);
  if (is_spread) core->distributor->drop(*batch, root);
  if (root.registered) core->registry.remove(root);
  if (core->closed) {
    batch.reset();
    const std::lock_guard stopped(core->closing);
    return;
  }
  if (is_at_rest(root))
    return for_each_below(root, [&](Node& gone) { core->unsettled.remove(gone); });
  if (Leftovers& leftovers = core->waits.leftovers; !is_spread && leftovers.admits(root)) {
    // The runtime must not be kept alive by what it owns.
    root.keeps_core.reset();
    leftovers.add(std::move(dead));
    // Two go for one that comes, so that a backlog shrinks.
    for (auto& one : older) one = leftovers.take_old(core->executor);
    return;
  }
  if (root.registered) {
    make_usable(*batch, root, Level::write);
    batch->merge_reduction(root);
    if (root.away) batch->add_on_host({{&root, Mode::read}});
  }
  std::vector<std::unique_ptr<Node>> nodes;
  nodes.push_back(std::move(dead));
  free_after_tasks(*batch, std::move(nodes));
}

}  // namespace

// This keeps a loop that cuts a handle in ever new ways from piling up partitions.
std::vector<std::unique_ptr<Node>> drop_unused_partitions(Batch& batch, Node& parent) {
  std::vector<std::unique_ptr<Node>> at_rest;
  parent.cuts.sweep([&](Partition& partition) {
    if (std::any_of(partition.parts.begin(), partition.parts.end(), [](const auto& part) {
          return part->referenced_below != 0 || part->shared_below != 0;
        }))
      return false;
    close(batch, partition);
    auto& parts = partition.parts;
    for (const auto& part : parts) part->partition = nullptr;
    if (!std::all_of(parts.begin(), parts.end(), [](auto& part) { return is_at_rest(*part); })) {
      free_after_tasks(batch, std::move(parts));
      return true;
    }
    for (auto& part : parts) {
      for_each_below(*part, [&](Node& gone) { batch.core().unsettled.remove(gone); });
      at_rest.push_back(std::move(part));
    }
    return true;
  });
  return at_rest;
}

Handle share(Node& node) {
  node.references.fetch_add(1, std::memory_order_relaxed);
  return Handle(&node);
}

Handle refer_to(Node& node) {
  if (node.references.fetch_add(1, std::memory_order_relaxed) == 0) count_referenced(node, 1);
  return Handle(&node);
}

Handle::Handle(const Handle& other) noexcept : node_(other.node_) {
  if (node_ != nullptr) node_->references.fetch_add(1, std::memory_order_relaxed);
}

void Handle::release() noexcept {
  if (node_->references.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
  try {
    drop(*node_);
  } catch (const std::exception& error) {
    // Returning would let the program free memory that tasks are yet to use.
    std::fprintf(stderr, "plait: %s\n", error.what());
    std::terminate();
  }
}

}  // namespace plait::detail
