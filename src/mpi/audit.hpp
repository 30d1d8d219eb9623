// PLAIT_CHECK between ranks.
//
// Each rank notes its steps, and takes checksums of the data without an owner that they read. After
// a ballot the ranks compare one table: of the steps' hashes if they disagree, which shows the
// first that differs, and else of the checksums. The table's size follows from what all of them
// know.
#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "mpi/ballot.hpp"
#include "runtime/batch.hpp"

namespace plait::detail {

/// Submitting side only.
class Audit {
 public:
  explicit Audit(int rank) : rank_(rank) {}

  /// Ends the latest step, which has left this hash.
  void end_step(std::uint64_t hash);
  /// `where` is a rank, or negative for all.
  void begin_step(const std::string& subject, int where);
  /// Adds to the text of the latest step.
  void mention(const Node& node, std::optional<Mode> mode);
  /// The latest step is a task of one rank, which reads that rank's own copy of the node.
  void weigh(Batch& batch, Node& node);
  [[nodiscard]] std::size_t weighed() const { return replicas_.size(); }
  /// What the rank does after its last step, such as "calls wait()".
  void note_wait(const char* action) { wait_ = action; }

  /// With no task left: what to maximise after this ballot. It may be empty.
  std::span<std::int64_t> table_for(const Ballot& ballot);
  /// Draws the conclusions, from the table if there was one, and starts afresh if the ranks agree.
  void conclude(const Ballot& ballot);

  /// This rank's side of a disagreement, or nothing if that is not known.
  [[nodiscard]] const std::string& first_difference() const { return first_difference_; }

 private:
  struct Step {
    std::string text;
    bool has_data = false;
    std::optional<std::uint64_t> hash = {};
  };
  struct Replica {
    std::string reader;
    std::string data;
    bool may_have_padding = false;
    std::optional<std::uint64_t> checksum = {};  ///< A task sets it.
  };

  void add_row(std::optional<std::uint64_t> value);
  [[nodiscard]] bool differs(std::size_t row) const;
  void find_first_difference(const Ballot& ballot);
  void report_replicas();

  int rank_;
  std::string subject_;  ///< Of the latest step.
  const char* wait_ = "";
  std::deque<Step> steps_;
  std::uint64_t forgotten_ = 0;  ///< The steps before those,
  std::uint64_t agreed_ = 0;     ///< and those of them on which the ranks are known to agree.
  std::uint64_t first_row_ = 0;  ///< The steps before the table's first.
  std::deque<Replica> replicas_;
  std::uint64_t reads_ = 0;  ///< Since the last ballot, with those that were passed over.
  std::vector<std::int64_t> table_;
  std::unordered_set<std::string> reported_;
  std::string first_difference_;
};

}  // namespace plait::detail
