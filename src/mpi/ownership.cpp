// How data gets, changes and loses its owner.
#include <algorithm>

#include "base/listing.hpp"
#include "mpi/planner.hpp"
#include "runtime/partitions.hpp"
#include "runtime/submit.hpp"

namespace plait::detail {
namespace {

void count_shared(Node& node, int change) {
  for (Node* level = &node; level != nullptr; level = level->parent())
    level->shared_below += static_cast<std::uint32_t>(change);
}

/// One of the sharings in the cuts of a part's whole other than its own.
Sharing* in_other_cut(const Node& part) {
  Sharing* found = nullptr;
  for (const auto& other : part.parent()->cuts.all())
    for (std::size_t i = 0; other.get() != part.partition && i < other->parts.size() && !found; ++i)
      for_each_sharing(*other->parts[i], [&](Sharing& sharing) { found = &sharing; });
  return found;
}

}  // namespace

Sharing& Planner::create(Node& node, int owner, bool is_blank) {
  Sharing& sharing = *enlist(sharings_, std::make_shared<Sharing>(), &Sharing::position);
  sharing.self = sharings_.back();
  sharing.planner = this;
  // The size of a converted layout may differ between the ranks.
  sharing.bytes = node.layout->pack != nullptr ? 0 : node.bytes();
  sharing.id = hash_ = mix(hash_, path_of(node) + 2 * sharing.bytes + (is_blank ? 1 : 2));
  sharing.is_blank = is_blank;
  sharing.owner = owner;
  sharing.node = &node;
  node.sharing = &sharing;
  count_shared(node, 1);
  return sharing;
}

void Planner::dissolve(Sharing& sharing) {
  Node& node = *std::exchange(sharing.node, nullptr);
  node.sharing = nullptr;
  count_shared(node, -1);
  unlist(sharings_, sharing, &Sharing::position);
}

void Planner::vacate_unless(Batch& batch, Node& node, int owner) {
  if (owner != rank && value_of(node) != Value::none) post_.vacate(batch, node);
}

// In a reduction, the holders are the ranks with a partial result.
void Planner::discard_if_stale(Batch& batch, Sharing& sharing) {
  const bool is_in_use = sharing.is_reducing
                             ? sharing.owner == rank || sharing.holders.find(rank) != nullptr
                             : cache_.has(sharing, rank);
  if (!is_in_use && !sharing.is_replicated) discard_value(batch, *sharing.node);
}

void Planner::dissolve_all(Batch& batch) {
  while (!sharings_.empty()) {
    Sharing& sharing = *sharings_.back();
    vacate_unless(batch, *sharing.node, sharing.owner);
    dissolve(sharing);
  }
}

void Planner::migrate(Batch& batch, Sharing& sharing, int owner) {
  hash_ = mix(hash_, sharing.id);
  if (owner == sharing.owner) return;
  if (!sharing.is_blank && !cache_.has(sharing, owner))
    pass(batch, *sharing.node, sharing.owner, owner);
  if (owner == rank) sharing.resident = 0;
  // The new owner may not know of the other copies.
  sharing.holders.clear();
  const int before = std::exchange(sharing.owner, owner);
  if (!sharing.is_blank) hold(sharing, before);
}

/// Gives the node to one rank, in place of any parts that have owners.
void Planner::unite(Batch& batch, Node& node, int owner, bool has_value_there) {
  for_each_sharing(node, [&](Sharing& sharing) {
    if (sharing.planner != this)
      throw Error(describe(*sharing.node) + " has an owner in another communicator");
    if (sharing.is_reducing) merge(batch, sharing, true);
  });
  bool is_blank = !has_value_there;
  for_each_sharing(node, [&](Sharing& sharing) {
    is_blank = is_blank && sharing.is_blank;
    migrate(batch, sharing, owner);
    dissolve(sharing);
  });
  create(node, owner, is_blank && value_of(node) == Value::none);
  vacate_unless(batch, node, owner);
}

/// Hands the ownership of all that is around the node down, until no owner's data overlaps it.
void Planner::isolate(Batch& batch, Node& node) {
  Node* const whole = node.parent();
  if (whole == nullptr) return;
  isolate(batch, *whole);
  if (const Sharing* other = in_other_cut(node)) unite(batch, *whole, other->owner, false);
  if (whole->sharing == nullptr) return;
  if (node.partition->gaps)
    throw Error(describe(node) +
                " cannot have an owner of its own, because its cut does not cover " +
                describe(*whole) + ", which has one");
  const int owner = whole->sharing->owner;
  const bool is_blank = whole->sharing->is_blank;
  dissolve(*whole->sharing);
  vacate_unless(batch, *whole, owner);
  for (const auto& part : node.partition->parts) create(*part, owner, is_blank);
}

void Planner::give(Batch& batch, Node& node, int owner, bool has_value_there) {
  begin(owner == mpi::every_rank ? "replicate()" : "own()", 0, 0, owner);
  if (audit) audit->mention(node, std::nullopt);
  isolate(batch, node);
  if (owner == mpi::every_rank) {
    for_each_sharing(node, [&](Sharing& sharing) {
      hash_ = mix(hash_, sharing.id);
      if (!sharing.is_blank) post_.spread(batch, {sharing.node}, sharing.owner, label());
      dissolve(sharing);
    });
  } else if (node.sharing != nullptr) {
    migrate(batch, *node.sharing, owner);
  } else {
    unite(batch, node, owner, has_value_there);
  }
  trim(batch);
}

}  // namespace plait::detail
