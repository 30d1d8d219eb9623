#include "runtime/partitions.hpp"

#include <algorithm>
#include <cstdint>
#include <utility>
#include <vector>

#include "data/runs.hpp"
#include "data/switches.hpp"

namespace plait::detail {
namespace {

using Runs = std::vector<std::pair<std::uintptr_t, std::uintptr_t>>;

void add_runs(const Node& node, Runs& runs) {
  for_each_run(node, [&](std::span<const std::byte> run, bool /*is_pattern*/) {
    const auto start = reinterpret_cast<std::uintptr_t>(run.data());
    runs.emplace_back(start, start + run.size());
  });
}

bool stays_on_device(const Partition& partition, std::span<const Use> uses, Bound bound) {
  const ErasedLayout& layout = *partition.parent->layout;
  const auto is_filled = [](const Use& use) { return use.mode == Mode::write; };
  return std::ranges::any_of(uses, [](const Use& use) { return use.node->away; }) &&
         (bound == Bound::for_device || std::ranges::none_of(uses, is_filled)) && !partition.gaps &&
         layout.pack == nullptr && !layout.has_pattern &&
         partition.parent->root().shared_below == 0;
}

void add_device_switch(Batch& batch, std::span<const Use> uses) {
  batch.add({.type = &device_switch, .uses = uses, .flags = light | internal, .either_side = true});
  for (const auto& [node, mode] : uses) {
    node->managed = node->met_device = true;
    node->away = mode != Mode::update;
    if (node->registered) batch.core().unsettled.add(*node);
  }
}

/// Adds a switch, and keeps it from counting as a write of values that are not there.
void add_switch(Batch& batch, Partition& partition, Mode parent_mode, Mode part_mode, Bound bound) {
  Node& parent = *partition.parent;
  // What lies in the gaps stays as it was, a failure too.
  const bool keeps_gaps = parent_mode == Mode::write && partition.gaps;
  std::vector<Use> uses{{&parent, keeps_gaps ? Mode::update : parent_mode}};
  for (const auto& part : partition.parts) uses.push_back({part.get(), part_mode});
  if (stays_on_device(partition, uses, bound))
    add_device_switch(batch, uses);
  else
    batch.add_on_host(uses);

  const auto all_are = [&](Value value) {
    return partition.gaps.value_or(value) == value &&
           std::all_of(partition.parts.begin(), partition.parts.end(),
                       [&](const auto& part) { return part->value == value; });
  };
  if (parent_mode == Mode::write)
    parent.value = all_are(Value::full)   ? Value::full
                   : all_are(Value::none) ? Value::none
                                          : Value::partial;
  // Which bytes of a half-written parent are written is not known, so its new parts count as full.
  if (part_mode == Mode::write && parent.value == Value::none)
    for (const auto& part : partition.parts) part->value = Value::none;
  if (parent_mode == Mode::update && partition.gaps)
    partition.gaps = parent.value == Value::none ? Value::none : Value::full;
}

void make_way(Batch& batch, Node& node, Level level, Bound bound, const Partition* but = nullptr);

/// Makes the parent readable again. The parts stay readable, on devices too.
void stop_writing(Batch& batch, Partition& partition, Bound bound) {
  for (const auto& part : partition.parts) make_way(batch, *part, Level::read, bound);
  add_switch(batch, partition, Mode::write, Mode::read, bound);
  partition.set_level(Level::read);
}

/// Has the node's open partitions allow a use at this level.
void make_way(Batch& batch, Node& node, Level level, Bound bound, const Partition* but) {
  if (level == Level::write) {
    for (std::size_t i = node.cuts.open().size(); i-- > 0;)
      if (Partition* const below = node.cuts.open()[i]; below != but) close(batch, *below, bound);
  } else if (node.cuts.level() == Level::write) {
    stop_writing(batch, *node.cuts.open()[0], bound);
  }
}

void open(Batch& batch, Partition& partition, Level level, Bound bound) {
  if (partition.level() >= level) return;
  Node& parent = *partition.parent;
  if (parent.partition != nullptr) open(batch, *parent.partition, level, bound);
  make_way(batch, parent, level, bound, &partition);
  add_switch(batch, partition, level == Level::write ? Mode::update : Mode::read,
             partition.level() == Level::none ? Mode::write : Mode::read, bound);
  partition.set_level(level);
}

}  // namespace

void close(Batch& batch, Partition& partition, Bound bound) {
  if (partition.level() == Level::none) return;
  for (const auto& part : partition.parts) make_way(batch, *part, Level::write, bound);
  add_switch(batch, partition, partition.level() == Level::write ? Mode::write : Mode::read,
             Mode::update, bound);
  partition.set_level(Level::none);
}

void check_cut(const Partition& partition) {
  Runs whole;
  add_runs(*partition.parent, whole);
  std::sort(whole.begin(), whole.end());
  Runs parts;
  for (const auto& part : partition.parts) add_runs(*part, parts);
  std::sort(parts.begin(), parts.end());

  auto around = whole.begin();
  std::uintptr_t used_up_to = 0;
  for (auto [start, end] : parts) {
    if (start < used_up_to) throw Error("the parts of " + describe(*partition.parent) + " overlap");
    for (used_up_to = end; start < end; start = around->second) {
      while (around != whole.end() && around->second <= start) ++around;
      if (around == whole.end() || around->first > start)
        throw Error("a part reaches outside " + describe(*partition.parent));
    }
  }
}

bool leaves_gaps(const Partition& partition) {
  std::size_t covered = 0;
  for (const auto& part : partition.parts) covered += bytes_in_runs(*part);
  return covered < bytes_in_runs(*partition.parent);
}

Value value_of(const Node& node) {
  if (node.order.is_group(Mode::reduce)) return Value::full;
  if (node.cuts.level() == Level::write) {
    const Partition* const partition = node.cuts.open()[0];
    const auto& parts = partition->parts;
    const Value first = value_of(*parts.front());
    if (partition->gaps.value_or(first) != first) return Value::partial;
    const auto differs = [&](const auto& part) { return value_of(*part) != first; };
    return std::any_of(parts.begin() + 1, parts.end(), differs) ? Value::partial : first;
  }
  if (node.partition == nullptr || node.partition->level() != Level::none) return node.value;
  return value_of(*node.parent()) == Value::none ? Value::none : Value::full;
}

Level usable_level(const Node& node) {
  const Level own = node.partition == nullptr ? Level::write : node.partition->level();
  const Level below = node.cuts.level();
  if (below == Level::write) return Level::none;
  return below == Level::read ? std::min(own, Level::read) : own;
}

void make_usable(Batch& batch, Node& node, Level level, Bound bound) {
  if (node.partition != nullptr) open(batch, *node.partition, level, bound);
  make_way(batch, node, level, bound);
}

}  // namespace plait::detail
