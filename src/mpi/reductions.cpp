// A reduction across ranks. Each rank that runs one of its tasks reduces locally, from the identity
// unless it is the root. The partial results meet over a tree of just those ranks.
#include "base/listing.hpp"
#include "mpi/planner.hpp"
#include "runtime/submit.hpp"

namespace plait::detail {

void Planner::contribute(Batch& batch, Node& node, int contributor) {
  Sharing* sharing = node.sharing;
  if (sharing == nullptr) {
    sharing = &create(node, contributor, false);
    sharing->is_replicated = true;
  }
  Holders& holders = cache_.holders(*sharing);
  if (!std::exchange(sharing->is_reducing, true)) {
    holders.clear();
    enlist(reductions_, sharing, &Sharing::reduction_position);
  }
  sharing->reduction_id = mix(mix(hash_, steps()), sharing->id);
  sharing->reduction_step = steps();
  sharing->is_blank = false;
  if (contributor == sharing->owner || holders.find(contributor) != nullptr) return;
  holders.add(contributor, ranks);
  if (contributor != rank) return;
  sharing->resident = 0;
  discard_value(batch, node);
}

void Planner::merge(Batch& batch, Sharing& sharing, bool is_step) {
  if (is_step) begin("a reduction", 0, sharing.id, sharing.owner);
  if (is_step && audit) audit->mention(*sharing.node, std::nullopt);
  post_.subject = "a reduction";
  post_.number = 0;
  Node& node = *sharing.node;
  const Holders& others = sharing.holders;
  const std::uint64_t step = is_step ? steps() : sharing.reduction_step;
  for (std::size_t member = others.size(); member > 0; --member) {
    const std::size_t parent = parent_in_tree(member);
    const int from = others[member - 1].rank;
    const int to = parent == 0 ? sharing.owner : others[parent - 1].rank;
    const Label both{mix(sharing.reduction_id, member), step, is_step};
    if (to == rank) post_.receive_partial(batch, node, from, both);
    if (from != rank) continue;
    post_.send(batch, {&node}, to, both);
    if (!sharing.is_replicated) post_.vacate(batch, node);
  }

  sharing.holders.clear();
  sharing.is_reducing = false;
  unlist(reductions_, sharing, &Sharing::reduction_position);
  if (!sharing.is_replicated) return;
  post_.spread(batch, {&node}, sharing.owner, {mix(sharing.reduction_id, 0), step, is_step});
  dissolve(sharing);
}

void Planner::merge_on_request(Batch& batch, std::uint64_t id) {
  for (Sharing* const open : reductions_)
    for (std::size_t member = 0; member <= open->holders.size(); ++member)
      if (mix(open->reduction_id, member) == id) return merge(batch, *open, false);
}

}  // namespace plait::detail
