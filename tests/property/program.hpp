// A random program that runs on a runtime and on the sequential model, and compares the two.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "property/family.hpp"

namespace plait::test {

struct Style {
  std::size_t tasks = 0;
  std::size_t longest_burst = 0;  ///< Of tasks with no other call between them.
  std::size_t device_memory = 0;  ///< As in the runtime's Config.
  bool throwing = false;          ///< Tasks fail and are cancelled.
  bool looping = false;           ///< Bodies are recorded and launched. It excludes `throwing`.
  bool roomy = false;        ///< Device memory has no limit, so segments of recordings can be long.
  bool has_company = false;  ///< Other threads use the runtime, and may wait at any time.
  bool has_ranks = false;    ///< A task may see only the receipts of its own process.
};

/// Each task leaves a receipt, the hash of all that it saw, so a wrong input shows even if the
/// output is overwritten. A task also hashes the receipts of its explicit dependencies.
///
/// choices.cpp makes up tasks, bursts.cpp runs them, loop.cpp records them, and program.cpp has the
/// steps in between.
class Program {
 public:
  Program(Testbed& testbed, const Style& style, std::uint64_t seed);
  virtual ~Program() = default;

  /// Throws at the first difference from the model.
  void run();
  /// For a run that an error has cut short, once no task is left: none has seen a wrong value.
  void check_those_that_ran() const;

 protected:
  struct Use {
    const Piece* piece;
    Mode mode;
  };
  using Uses = std::vector<Use>;
  using Families = std::vector<std::unique_ptr<Family>>;

  /// A task that the model has run. Its index is that of its receipt.
  struct Record {
    Task task = {};
    bool succeeds = true;
    Word receipt = 0;
    std::array<Word, 2> hook_calls = {};
  };

  struct Planned {
    std::size_t index = 0;
    Job job = {};
    Uses uses = {};
    std::vector<std::size_t> after = {};
    int priority = 0;
    Place on = {};
    Rank at = {};
    const Group* group = nullptr;
    bool over_range = false;  ///< Such a task leaves no receipt.
    bool has_hooks = false;
    bool prologue_throws = false;
  };

  /// How the tasks of one burst lean, so that programs have phases of different character.
  struct Mood {
    std::size_t most_operands;
    Mode favourite_mode;
    bool on_devices;
    bool near_empty;
    bool has_extras;       ///< Groups, hooks, ranges and blocking tasks.
    bool uniform = false;  ///< Tasks keep to the usual place, so recordings have long segments.
    Place usual_place = {};
    /// If set, tasks keep to one cut of each family and do not reduce, as that ends a segment too.
    std::map<const Family*, int>* usual_cuts = nullptr;
  };

  // What differs in a cluster.
  virtual std::unique_ptr<Family> new_family();
  virtual bool may_use(const Piece& /*piece*/) { return true; }
  virtual bool may_invalidate(const Piece& /*piece*/) { return true; }
  /// Whether `submit` itself throws if a task would read what has no value.
  virtual bool is_checked_at_once(const Piece& /*piece*/) { return true; }
  virtual Rank any_rank() { return {}; }
  virtual bool runs_here(Task /*task*/) { return true; }
  virtual void step();
  /// After a wait that has given the buffer back.
  virtual void revisit(Family& family);
  virtual void retire(Family& family);

  Family& any_family() { return *random_.element_of(families_); }
  const Piece& choose_piece(const Mood& mood);
  Uses choose_uses(const Mood& mood, bool has_kernel);
  Mood choose_mood(std::size_t count);
  [[nodiscard]] bool fits_device(const Uses& uses) const;
  Place any_place();
  void add_extras(Planned& planned);
  /// A task that would be legal now. `plan` adds what depends on its fate, and runs the model.
  Planned draft(const Mood& mood, std::size_t index);
  Planned plan(const Mood& mood);
  void run_in_model(const Planned& planned, bool succeeds);
  Task submit(const Planned& planned, const std::function<Task(std::size_t)>& task_at);
  void burst(std::size_t count);

  Planned plan_recorded(const Mood& mood, std::size_t index, Families* tallies);
  void loop();
  void between_launches(Task latest);

  void acquire();
  void prefetch();
  void read_unwritten();
  void replace_family();
  void wait_for_one();
  void wait_for_all(bool drain_only);
  void check_receipt(std::size_t index) const;

  Testbed* testbed_;
  Style style_;
  Random random_;
  std::span<Word> receipts_;
  std::vector<Record> records_;
  std::size_t first_unwaited_ = 0;
  std::optional<std::size_t> first_failure_;
  std::span<Word> hook_calls_;  ///< Of prologues and epilogues that came at the right time.
  std::array<Word, 2> expected_hook_calls_ = {};
  std::array<Group, 2> groups_;
  Group cancelled_;
  Families families_;
};

}  // namespace plait::test
