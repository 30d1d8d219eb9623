#pragma once

#include <cstdint>
#include <vector>

#include "mpi/sharing.hpp"

namespace plait::detail {

/// One use of data that has an owner.
struct Piece {
  Sharing* sharing;
  Node* node;  ///< What travels: the sharing's node, or a part of it.
  Mode mode;
  bool is_reduced = false;  ///< The update stands for a reduction, so the node may have no value.
};

/// What the accesses of one step mean for a cluster.
///
/// The use of a whole is a use of each of its parts that have owners. So is the use of a part from
/// another cut, which may overlap any of them.
struct Reach {
  std::vector<Piece> pieces;
  std::vector<Node*> changed;   ///< Written, and not wholly owned: every rank needs the result.
  std::vector<Node*> reduced;   ///< Reduced into, with no owner.
  std::vector<Node*> trusted;   ///< Read, with no owner: each rank has a value of its own.
  std::vector<Node*> unmerged;  ///< Their reductions must end first.
  std::uint64_t hash = 0;       ///< Of what the pieces alone do not tell.
  bool crosses_cuts = false;

  void clear() {
    pieces.clear();
    changed.clear();
    reduced.clear();
    trusted.clear();
    unmerged.clear();
    hash = 0;
    crosses_cuts = false;
  }

  /// Throws if the use would change data without a value through another cut.
  void add(Use use) {
    Sharing* const sharing = use.node->sharing;
    if (sharing != nullptr && !sharing->is_reducing && use.mode != Mode::scratch) [[likely]]
      pieces.push_back({sharing, use.node, use.mode});
    else
      add_with_care(use);
  }

 private:
  void add_with_care(Use use);
  void widen_across_cuts(Piece& latest);
  bool add_below(Node& node, Mode mode);
  void add_piece(Sharing& sharing, Node& node, Mode mode);
};

/// A hash of where a part lies in its wholes, which is the same on every rank.
std::uint64_t path_of(const Node& node);

/// The node or the whole above it that has an owner, if any.
Node* owned_at_or_above(Node& node);

/// Visits the sharings of a node and of all that it contains. `visit` may dissolve them.
template <class Visit>
void for_each_sharing(Node& node, const Visit& visit) {
  if (node.sharing != nullptr) visit(*node.sharing);
  for (const auto& partition : node.cuts.all())
    for (const auto& part : partition->parts)
      if (part->shared_below != 0) for_each_sharing(*part, visit);
}

}  // namespace plait::detail
