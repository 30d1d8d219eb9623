#include "mpi/reach.hpp"

#include <span>

#include <plait/error.hpp>

#include "mpi/transfer.hpp"

namespace plait::detail {
namespace {

bool is_cut_twice(const Node& part) {
  const Node* const whole = part.parent();
  return whole != nullptr && (whole->cuts.all().size() > 1 || is_cut_twice(*whole));
}

/// The whole in which the two lie in different cuts, if any.
Node* where_cuts_cross(const Node& a, const Node& b) {
  for (const Node* x = &a; x->parent() != nullptr; x = x->parent())
    for (const Node* y = &b; y->parent() != nullptr; y = y->parent())
      if (x->parent() == y->parent()) return x->partition == y->partition ? nullptr : x->parent();
  return nullptr;
}

}  // namespace

std::uint64_t path_of(const Node& node) {
  std::uint64_t hash = 0;
  for (const Node* level = &node; level->parent() != nullptr; level = level->parent())
    hash = mix(hash, (level->position + 1) << 32 ^ level->bytes());
  return hash;
}

Node* owned_at_or_above(Node& node) {
  Node* level = &node;
  while (level != nullptr && (level->sharing == nullptr || level->sharing->is_replicated))
    level = level->parent();
  return level;
}

// Only the very node that has the owner can be reduced into where the tasks are. Through any other
// the rank that runs the task does a reduction of its own, on the value.
void Reach::add_piece(Sharing& sharing, Node& node, Mode mode) {
  if (sharing.is_reducing && mode != Mode::reduce) unmerged.push_back(sharing.node);
  if (!sharing.is_replicated) pieces.push_back({&sharing, &node, mode});
}

/// Returns whether all of the node has owners.
bool Reach::add_below(Node& node, Mode mode) {
  if (node.shared_below == 0) return false;
  if (node.sharing != nullptr) add_piece(*node.sharing, node, mode);
  bool is_covered = node.sharing != nullptr && !node.sharing->is_replicated;
  for (const auto& partition : node.cuts.all()) {
    bool all = !partition->gaps;
    for (const auto& part : partition->parts) all = add_below(*part, mode) && all;
    is_covered = is_covered || all;
  }
  return is_covered;
}

// Parts of two cuts would meet in the receiver's whole, along with the rest of its stale copy.
void Reach::widen_across_cuts(Piece& latest) {
  for (Piece& earlier : std::span(pieces).first(pieces.size() - 1))
    if (earlier.sharing == latest.sharing && earlier.mode == Mode::read)
      if (Node* const whole = where_cuts_cross(*earlier.node, *latest.node))
        earlier.node = latest.node = whole;
}

void Reach::add_with_care(Use use) {
  Node& node = *use.node;
  hash = mix(hash, pieces.size() << 8 | static_cast<unsigned>(use.mode));
  if (use.mode == Mode::scratch) return;
  const Mode on_value = use.mode == Mode::reduce ? Mode::update : use.mode;
  if (Node* const owned = owned_at_or_above(node)) {
    hash += path_of(node);
    add_piece(*owned->sharing, node, owned == &node ? use.mode : on_value);
    pieces.back().is_reduced = pieces.back().mode != use.mode;
    if (use.mode == Mode::read && is_cut_twice(node)) widen_across_cuts(pieces.back());
    return;
  }

  const std::size_t before = pieces.size();
  const std::size_t unmerged_before = unmerged.size();
  const bool is_covered = add_below(node, on_value);
  const std::size_t inside = pieces.size();
  for (Node* level = &node; level->parent() != nullptr; level = level->parent()) {
    Node& whole = *level->parent();
    if (whole.sharing != nullptr) unmerged.push_back(&whole);
    for (const auto& other : whole.cuts.all())
      if (other.get() != level->partition && whole.shared_below != 0)
        for (const auto& part : other->parts)
          add_below(*part, use.mode == Mode::read ? Mode::read : Mode::update);
  }
  crosses_cuts = crosses_cuts || pieces.size() != inside;
  // The owners could not tell afterwards which of their bytes have a value.
  for (std::size_t i = inside; i < pieces.size() && use.mode != Mode::read; ++i)
    if (pieces[i].sharing->is_blank)
      throw Error(describe(node) + " cannot change while " + describe(*pieces[i].node) +
                  ", which has an owner in another cut, has no value; write that first");
  // The ranks may read different data without an owner, since only one copy counts.
  if (use.mode != Mode::read) hash += path_of(node);
  if (needs_value(use.mode) && pieces.size() == before) trusted.push_back(&node);

  if (use.mode == Mode::reduce && pieces.size() == before) {
    // Its own reduction goes on.
    if (node.sharing != nullptr)
      unmerged.erase(unmerged.begin() + static_cast<std::ptrdiff_t>(unmerged_before));
    reduced.push_back(&node);
  } else if (changes_value(use.mode) && !is_covered) {
    changed.push_back(&node);
  }
}

}  // namespace plait::detail
