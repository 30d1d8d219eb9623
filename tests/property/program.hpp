// A random program that runs on a runtime and on the sequential model, and compares the two.
#pragma once

#include <cstddef>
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
  bool throwing = false;
  bool has_company = false;  ///< Other threads use the runtime, and may wait at any time.
};

/// Each task leaves a receipt, the hash of all that it saw, so a wrong input shows even if the
/// output is overwritten. A task also hashes the receipts of its explicit dependencies.
class Program {
 public:
  Program(Testbed& testbed, const Style& style, std::uint64_t seed);

  /// Throws at the first difference from the model.
  void run();

 private:
  struct Use {
    const Piece* piece;
    Mode mode;
  };
  using Uses = std::vector<Use>;

  /// A task that the model has run. Its index is that of its receipt.
  struct Record {
    Task task = {};
    bool succeeds = true;
    Word receipt = 0;
  };

  struct Planned {
    std::size_t index = 0;
    Job job = {};
    std::vector<Operand> operands = {};
    std::vector<std::size_t> after = {};
    int priority = 0;
    Place on = {};
  };

  /// How the tasks of one burst lean, so that programs have phases of different character.
  struct Mood {
    std::size_t most_operands;
    Mode favourite_mode;
    bool on_devices;
    bool near_empty;
  };

  Family& any_family() { return *random_.element_of(families_); }
  Uses choose_uses(const Mood& mood, bool has_kernel);
  Place choose_place(const Uses& uses);
  Planned plan(const Mood& mood);
  void run_in_model(const Planned& planned, const Uses& uses);
  void burst(std::size_t count);

  void step();
  void acquire();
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
  std::vector<std::unique_ptr<Family>> families_;
};

}  // namespace plait::test
