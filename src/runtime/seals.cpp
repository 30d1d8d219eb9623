#include "runtime/seals.hpp"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <plait/error.hpp>

#include "runtime/core.hpp"
#include "runtime/partitions.hpp"

namespace plait::detail {
namespace {

/// A pattern is left out, since other handles may share its memory.
std::optional<std::uint64_t> hash_of_values(const Node& node) {
  std::vector<Spans::Run> values;
  std::vector<Spans::Run> pattern;
  list_memory(node, values, pattern);
  return fingerprint(Spans(std::move(values)));
}

}  // namespace

struct Seals::Seal final : Keepsake {
  std::uint64_t phase = 0;  ///< The last in which a task of the program used all of the memory.
  std::optional<std::uint64_t> hash;  ///< It counts only in that phase.
  TaskRef last_change = no_task;
  std::uint64_t count = 0;  ///< How often the node could have been sealed.
  bool met_device = false;  ///< Only in roots: this one or any of its parts.
};

Seals::Seal& Seals::seal_of(Node& node) const {
  if (!node.keepsake) node.keepsake = std::make_unique<Seal>();
  auto& seal = static_cast<Seal&>(*node.keepsake);
  if (seal.phase != phase_) seal.hash.reset();
  return seal;
}

bool Seals::is_sure(Node& node) const {
  // A download of another cut of the same memory belongs to no task of this node.
  Node& root = node.root();
  return !core_.executor.failures.any() && (root.cuts.empty() || !seal_of(root).met_device);
}

void Seals::apply(Node& node) const {
  const ErasedLayout& layout = *node.layout;
  if (!node.registered || node.turns || layout.is_lively || layout.pack != nullptr) return;
  Seal& seal = seal_of(node);
  if (seal.hash || seal.phase != phase_ || !is_sure(node)) return;
  if (node.bytes() <= always_hashed || core_.checker->samples(++seal.count))
    seal.hash = hash_of_values(node);
}

void Seals::compare(Node& node, Seal& seal) const {
  if (!seal.hash || !is_sure(node)) return;
  if (const auto now = hash_of_values(node); !now || now == seal.hash) return;
  seal.hash.reset();
  const Error error(
      "the program has changed " + describe(node) +
      " between its tasks, or a task has without declaring it. From its first task until wait(), "
      "registered memory belongs to the runtime: change it inside an acquire() of write() or "
      "update(), or start a reduction afresh with invalidate()");
  core_.executor.failures.lose(node, std::make_exception_ptr(error), "PLAIT_CHECK");
}

void Seals::inspect(const TaskNode& task) {
  // A switch hands the memory from one cut to another.
  bool is_handed_on = task.has(internal) && task.use_count > 1;
  for (std::uint32_t i = 0; is_handed_on && i < task.use_count; ++i)
    if (const auto [node, mode] = task.use(i); mode != Mode::write)
      is_handed_on = node->registered && seal_of(*node).phase == phase_;

  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    const auto [node, mode] = task.use(i);
    if (!node->registered) continue;
    Seal& seal = seal_of(*node);
    if (mode != Mode::write && !task.has(orders_only)) compare(*node, seal);
    if (changes_value(mode)) seal.last_change = task.ref();
    if (changes_value(mode) || node->bytes() > always_hashed) seal.hash.reset();
    if (task.number != 0 || (is_handed_on && mode == Mode::write)) seal.phase = phase_;
    if (task.has(portable)) seal_of(node->root()).met_device = true;
  }
}

void Seals::seal(const Hold& hold) {
  Node& node = *hold.node;
  if (node.registered && seal_of(node).last_change <= hold.ref) apply(node);
}

void Seals::seal_idle() {
  if (!core_.checker->samples(++sweeps_)) return;
  for (const Node* root : core_.checker->roots()) {
    if (!root->registered) continue;
    for_each_below(*const_cast<Node*>(root), [&](Node& node) {
      const bool is_reducing = node.order.is_group(Mode::reduce);
      if (!node.away && (is_reducing ? !node.met_device : node.value == Value::full) &&
          usable_level(node) != Level::none && are_done(core_.executor.pool, node.order))
        apply(node);
    });
  }
}

void Seals::give_back(Node& root) {
  for_each_below(root, [](Node& node) {
    if (node.keepsake) static_cast<Seal&>(*node.keepsake).phase = 0;
  });
}

}  // namespace plait::detail
