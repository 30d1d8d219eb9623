#include "mpi/planner.hpp"

#include <algorithm>

#include "mpi/local_task.hpp"
#include "runtime/partitions.hpp"
#include "runtime/submit.hpp"

namespace plait::detail {
namespace {

using mpi::every_rank;

bool is_output(Mode mode) { return changes_value(mode) && mode != Mode::reduce; }

TaskRef add_plain(Batch& batch, const Submission& submission, std::uint32_t number) {
  const std::string_view name = name_of(submission);
  const auto who = [&] { return describe_task(name, number, submission.origin); };
  return add_local(batch,
                   {.type = submission.type,
                    .closure = submission.closure,
                    .name = name,
                    .origin = submission.origin,
                    .number = number},
                   submission.uses, who)
      .ref();
}

}  // namespace

Planner::Planner(const Core& core, Channel& channel, int own_rank, int all_ranks,
                 std::uint32_t number, std::size_t budget)
    : rank(own_rank),
      ranks(all_ranks),
      audit(core.checker ? std::make_unique<Audit>(rank) : nullptr),
      core_(core),
      number_(number),
      cache_(rank, ranks, budget),
      post_(channel, rank, ranks),
      weights_(static_cast<std::size_t>(ranks)) {}

std::uint64_t Planner::digest_of(const Reach& reach) {
  std::uint64_t digest = reach.hash;
  for (const Piece& piece : reach.pieces) digest = fold(digest, *piece.sharing, piece.mode);
  return digest;
}

void Planner::begin(std::string_view subject, std::uint32_t number, std::uint64_t digest, int where,
                    Origin origin) {
  post_.subject = subject;
  post_.number = number;
  if (audit) [[unlikely]]
    note_step(where, origin);
  count_step(subject, digest, where);
}

void Planner::begin(std::string_view call, const Reach& reach, int where) {
  begin(call, 0, digest_of(reach), where);
  if (audit)
    for (const Piece& piece : reach.pieces) audit->mention(*piece.node, piece.mode);
}

[[gnu::noinline]] void Planner::note_step(int where, Origin origin) {
  audit->end_step(hash_);
  audit->begin_step(post_.who() + describe(origin), where);
}

[[gnu::noinline]] void Planner::note_task(Batch& batch, std::span<const Use> uses,
                                          const Reach& reach, int executor) {
  for (const auto [node, mode] : uses) audit->mention(*node, mode);
  for (Node* const node : reach.trusted)
    if (executor != every_rank) audit->weigh(batch, *node);
}

void Planner::pass(Batch& batch, Node& node, int from, int to) {
  if (from == rank)
    post_.send(batch, {&node}, to, label());
  else if (to == rank)
    post_.receive(batch, &node, from, label());
}

void Planner::hold(Sharing& sharing, int holder) {
  Holders& holders = cache_.holders(sharing);
  Holders::Copy* const known = holders.find(holder);
  (known != nullptr ? *known : holders.add(holder, ranks)).stamp =
      cache_.occupy(sharing, holder, sharing.bytes);
}

// The ranks that ask for a large value form a tree in the order in which they do.
inline int Planner::route(const Piece& piece, int to) {
  Sharing& sharing = *piece.sharing;
  if (to == sharing.owner || (sharing.is_small() && rank != to && rank != sharing.owner)) return to;
  Holders& holders = cache_.holders(sharing);
  if (holders.are_all || sharing.is_blank) return to;
  Holders::Copy* copy = holders.find(to);
  if (copy != nullptr && cache_.is_valid(sharing, *copy)) {
    cache_.renew(sharing, *copy);
    return to;
  }
  if (piece.node->sharing == nullptr) {
    cache_.occupy(sharing, to, piece.node->bytes());
    return sharing.owner;
  }
  if (copy == nullptr) copy = &holders.add(to, ranks);
  const std::size_t parent = sharing.is_small() ? 0 : parent_in_tree(holders.position(*copy) + 1);
  const bool is_passed_on = parent != 0 && cache_.is_valid(sharing, holders[parent - 1]);
  copy->stamp = cache_.occupy(sharing, to, sharing.bytes);
  return is_passed_on ? holders[parent - 1].rank : sharing.owner;
}

void Planner::fetch(Batch& batch, const Piece& piece, int to) {
  if (const int from = route(piece, to); from != to) pass(batch, *piece.node, from, to);
}

void Planner::fetch_for_all(Batch& batch, const Piece& piece) {
  Sharing& sharing = *piece.sharing;
  if (sharing.is_small()) {
    Holders& holders = cache_.holders(sharing);
    if (!needs_value(piece.mode) || holders.are_all || sharing.is_blank) return;
    post_.spread(batch, {piece.node}, sharing.owner, label());
    holders.are_all = piece.node->sharing != nullptr;
    return;
  }
  for (int to = 0; to < ranks; ++to) {
    if (needs_value(piece.mode))
      fetch(batch, piece, to);
    else if (to != sharing.owner)
      cache_.occupy(sharing, to, piece.node->bytes());
  }
}

void Planner::write_back(Batch& batch, const Piece& piece, int from) {
  Sharing& sharing = *piece.sharing;
  sharing.note_change();
  if (from == sharing.owner) return;
  if (piece.node->sharing == nullptr)
    cache_.occupy(sharing, from, piece.node->bytes());
  else
    hold(sharing, from);
  pass(batch, *piece.node, from, sharing.owner);
}

void Planner::trim(Batch& batch) {
  cache_.trim([&](Node& node) { post_.vacate(batch, node); });
}

inline void Planner::return_results(Batch& batch, const Reach& reach, int from) {
  for (const Piece& piece : reach.pieces)
    if (is_output(piece.mode)) write_back(batch, piece, from);
  for (Node* const node : reach.changed) post_.spread(batch, {node}, from, label());
  trim(batch);
}

template <class Counts>
int Planner::heaviest_owner(const Reach& reach, Counts counts) {
  int best = every_rank;
  std::size_t most = 0;
  const auto weight_of = [&](const Piece& piece) -> std::size_t& {
    return weights_[static_cast<std::size_t>(piece.sharing->owner)];
  };
  for (const Piece& piece : reach.pieces) {
    if (!counts(piece.mode)) continue;
    const std::size_t weight = weight_of(piece) += piece.sharing->bytes + 1;
    if (weight > most) best = piece.sharing->owner;
    most = std::max(most, weight);
  }
  for (const Piece& piece : reach.pieces) weight_of(piece) = 0;
  return best;
}

bool Planner::follow_copies(std::span<const Use> uses, int executor) {
  for (const auto [node, mode] : uses)
    if (Sharing& sharing = *node->sharing;
        !sharing.is_small() && cache_.holders(sharing).find(rank) != nullptr)
      return false;
  for (const auto [node, mode] : uses)
    if (needs_value(mode)) route({node->sharing, node, mode}, executor);
  return true;
}

int Planner::place(const Reach& reach, const TaskOptions* options) {
  if (options != nullptr && options->at.code != 0) return rank_in(options->at.code);
  int writer = every_rank;
  for (const Piece& piece : reach.pieces) {
    if (!is_output(piece.mode)) continue;
    if (writer != every_rank && writer != piece.sharing->owner)
      return heaviest_owner(reach, is_output);
    writer = piece.sharing->owner;
  }
  if (writer != every_rank) return writer;
  const int reader = heaviest_owner(reach, [](Mode mode) { return mode == Mode::read; });
  return reader != every_rank ? reader : heaviest_owner(reach, [](Mode) { return true; });
}

/// Returns the tasks that stand for these on the executor.
std::span<const Task> Planner::follow_all(Batch& batch, std::span<const Task> tasks, int executor) {
  after_.assign(tasks.begin(), tasks.end());
  for (Task& task : after_) {
    if (task.rank >> rank_bits != number_) continue;
    const int from = rank_in(task.rank);
    hash_ = mix(hash_, static_cast<std::uint64_t>(from));
    const Label both = label();
    if (executor == every_rank)
      task = post_.spread(batch, {nullptr, task}, from, both);
    else if (from == rank && executor != rank)
      post_.send(batch, {nullptr, task}, executor, both);
    else if (from != rank && executor == rank)
      task = post_.receive(batch, nullptr, from, both);
  }
  return after_;
}

Task Planner::submit(Batch& batch, const Submission& submission, const Reach& reach, int executor,
                     Admission* admission) {
  Core& core = batch.core();
  const std::uint32_t number = core.submissions + 1;
  const std::string_view name = name_of(submission);
  begin(name, number, digest_of(reach), executor, submission.origin);
  if (audit) [[unlikely]]
    note_task(batch, submission.uses, reach, executor);
  for (const Piece& piece : reach.pieces) {
    if (piece.is_reduced && piece.sharing->owner == rank) give_identity(batch, *piece.node);
    if (needs_value(piece.mode)) fetch(batch, piece, executor);
    if (piece.mode == Mode::reduce) contribute(batch, *piece.node, executor);
  }
  if (executor != every_rank)
    for (Node* const node : reach.reduced) contribute(batch, *node, executor);
  std::span<const Task> after;
  if (submission.options != nullptr && !submission.options->after.empty())
    after = follow_all(batch, submission.options->after, executor);

  Task task{0, core.id, executor == every_rank ? 0 : code_for(executor)};
  if (executor == rank || executor == every_rank) {
    try {
      task.id = (admission != nullptr ? admission->add(batch, after)
                                      : add_plain(batch, submission, number))
                    .bits();
    } catch (...) {
      task.id = fail_instead(batch, name, number, submission.uses, submission.origin).id;
    }
  }
  core.submissions = number;
  if (executor != every_rank) return_results(batch, reach, executor);
  return task;
}

// An acquired copy has to outlast this step, so the cache is trimmed at the start.
void Planner::use(Batch& batch, std::string_view call, const Reach& reach, int where) {
  begin(call, reach, where);
  trim(batch);
  for (const Piece& piece : reach.pieces) {
    if (where == every_rank)
      fetch_for_all(batch, piece);
    else
      fetch(batch, piece, where);
    if (changes_value(piece.mode)) piece.sharing->note_change();
  }
}

void Planner::invalidate(const Reach& reach) {
  begin("invalidate()", reach, every_rank);
  for (const Piece& piece : reach.pieces) {
    piece.sharing->holders.clear();
    if (piece.node->sharing != nullptr && piece.mode == Mode::write) piece.sharing->is_blank = true;
  }
}

void Planner::impose(Batch& batch, const Reach& reach, int root) {
  begin("scatter()", reach, root);
  for (const Piece& piece : reach.pieces) {
    if (root != rank || cache_.has(*piece.sharing, root)) continue;
    // The program's memory holds what the program put there. The runtime's holds nothing of use.
    discard_value(batch, *piece.node);
    if (piece.node->registered) piece.node->value = Value::full;
  }
  return_results(batch, reach, root);
}

Task Planner::follow(Batch& batch, Task task) {
  begin("wait(task)", 0, 0, every_rank);
  return follow_all(batch, {&task, 1}, every_rank).front();
}

Task Planner::exchange(Batch& batch, Use use, int peer, std::optional<std::uint64_t> tag) {
  post_.subject = use.mode == Mode::read ? "send()" : "receive()";
  post_.number = 0;
  return post_.exchange(batch, use, peer, tag);
}

void Planner::begin_wait(Batch& batch, std::uint64_t kind) {
  while (!reductions_.empty()) merge(batch, *reductions_.back(), false);
  if (audit) audit->end_step(hash_);
  hash_ = mix(hash_, kind);
  trim(batch);
  is_waiting_ = true;
}

void Planner::end_wait(bool keeps_copies) {
  is_waiting_ = is_sealed_ = false;
  if (!keeps_copies) cache_.forget_all();
}

bool Planner::has_passed(std::uint64_t step) const {
  return step == Transfer::by_hand ? is_sealed_ : is_waiting_ || steps() >= step;
}

}  // namespace plait::detail
