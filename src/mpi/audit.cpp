#include "mpi/audit.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <utility>

#include "base/fingerprint.hpp"
#include "base/mixing.hpp"
#include "data/runs.hpp"
#include "mpi/local_task.hpp"

namespace plait::detail {
namespace {

// A rank that is further ahead of another leaves the first difference unknown.
constexpr std::uint64_t most_steps_kept = 65536;
constexpr std::size_t longest_step_text = 400;
// After so many reads between two waits, the n-th is weighed with a chance of 100 in n.
constexpr std::uint64_t reads_always_weighed = 1000;

using Checksum = std::optional<std::uint64_t>;

void take_checksum(void* result, void* const* operands) {
  const Node& node = *static_cast<const Node*>(operands[0]);
  if (node.poisoned.load(std::memory_order_relaxed)) return;
  Fingerprint sum;
  for_each_run(node, [&](std::span<const std::byte> run, bool is_pattern) {
    if (!is_pattern) sum.add(reinterpret_cast<std::uintptr_t>(run.data()), run.size());
  });
  // Only the rank that runs the reader needs to have the memory.
  if (const Checksum hash = sum.finish(); sum.is_whole()) **static_cast<Checksum**>(result) = hash;
}
constexpr TaskType checksum_type = task_type_of<Checksum*>(take_checksum);

}  // namespace

void Audit::end_step(std::uint64_t hash) {
  if (!steps_.empty() && !steps_.back().hash) steps_.back().hash = hash;
}

void Audit::begin_step(const std::string& subject, int where) {
  if (steps_.size() == most_steps_kept) {
    steps_.pop_front();
    ++forgotten_;
  }
  subject_ = subject;
  steps_.push_back({subject + (where < 0 ? "" : " for rank " + std::to_string(where))});
}

void Audit::mention(const Node& node, std::optional<Mode> mode) {
  constexpr std::array modes{"read, ", "write, ", "update, ", "commute, ", "reduce, ", "scratch, "};
  Step& step = steps_.back();
  if (step.text.size() > longest_step_text) return;
  step.text += (std::exchange(step.has_data, true) ? ", " : " with ") + describe(node) + " (" +
               (mode ? modes.at(static_cast<std::size_t>(*mode)) : "") +
               std::to_string(node.bytes()) + " bytes)";
}

// Every rank gets a row, whether or not it has a checksum to give.
void Audit::weigh(Batch& batch, Node& node) {
  ++reads_;
  if (reads_ > reads_always_weighed && stir(0, reads_) % reads_ >= 100) return;
  replicas_.push_back({subject_, describe(node), node.layout->may_have_padding});
  if (node.layout->is_lively || node.layout->pack != nullptr || value_of(node) != Value::full)
    return;
  Checksum* result = &replicas_.back().checksum;
  Use use{&node, Mode::read};
  add_local(batch,
            {.type = &checksum_type, .closure = &result, .name = "checksum", .flags = internal},
            {&use, 1}, [] { return "PLAIT_CHECK"; });
}

// A value and its inverse give the largest and the smallest of all ranks.
void Audit::add_row(std::optional<std::uint64_t> value) {
  table_.push_back(value ? static_cast<std::int64_t>(*value) : INT64_MIN);
  table_.push_back(value ? ~table_.back() : INT64_MIN);
}

bool Audit::differs(std::size_t row) const { return table_[2 * row] > ~table_[2 * row + 1]; }

std::span<std::int64_t> Audit::table_for(const Ballot& ballot) {
  if (ballot.agrees()) {
    // Ranks that agree can still have listed different data without an owner.
    if (ballot.audited_reads == ~ballot.inverse_audited_reads)
      for (const Replica& replica : replicas_) add_row(replica.checksum);
    return table_;
  }
  const auto most = static_cast<std::uint64_t>(ballot.steps);
  first_row_ = std::max(agreed_, most - std::min(most, most_steps_kept));
  for (auto step = first_row_; step < static_cast<std::uint64_t>(~ballot.inverse_steps); ++step)
    add_row(steps_[step - forgotten_].hash);
  return table_;
}

void Audit::find_first_difference(const Ballot& ballot) {
  std::size_t row = 0;
  while (2 * row < table_.size() && !differs(row)) ++row;
  // Then only a send or a receive is unmatched.
  if (ballot.hash == ~ballot.inverse_hash) return;
  if (row == 0 && first_row_ != agreed_) return;
  const std::uint64_t at = first_row_ + row - forgotten_;
  first_difference_ = "where they first differ, rank " + std::to_string(rank_) + ' ' +
                      (at < steps_.size() ? "has " + steps_[at].text : wait_);
}

void Audit::report_replicas() {
  for (std::size_t row = 0; rank_ == 0 && 2 * row < table_.size(); ++row) {
    const Replica& replica = replicas_[row];
    if (!differs(row)) continue;
    // The line tells apart data that has no name.
    const auto line = std::min(replica.reader.rfind(" ("), replica.reader.size());
    if (!reported_.insert(replica.data + replica.reader.substr(line)).second) continue;
    std::fprintf(
        stderr,
        "plait: PLAIT_CHECK: %s reads %s, which has no owner and differs between the ranks%s. "
        "If they should agree, set it alike on each, or scatter() it from one\n",
        replica.reader.c_str(), replica.data.c_str(),
        replica.may_have_padding ? ", if only in padding" : "");
  }
}

void Audit::conclude(const Ballot& ballot) {
  if (ballot.skips_audit == 0) ballot.agrees() ? report_replicas() : find_first_difference(ballot);
  table_.clear();
  if (!ballot.agrees()) return;
  agreed_ = forgotten_ += steps_.size();
  steps_.clear();
  replicas_.clear();
  reads_ = 0;
}

}  // namespace plait::detail
