// One figure of Plait's beside its peers'. Ratios and verdicts are computed here and nowhere else.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace bench {

struct Peer {
  std::string name;
  double figure;
};

struct Target {
  enum class Kind : std::uint8_t { none, times, bound };
  Kind kind = Kind::none;
  double value = 0;
};

/// Plait is to be so many times as good as the best peer. 1 / 1.1 allows it a tenth more time.
constexpr Target times(double ratio) { return {Target::Kind::times, ratio}; }

/// Plait's figure is to be this good, in the row's unit.
constexpr Target bound(double figure) { return {Target::Kind::bound, figure}; }

struct Row {
  /// "Table: case". It names the same measurement on every machine and in every run.
  std::string what;
  double plait = 0;
  /// More is better for a rate, which ends in "/s", and for a speed-up, "x". Otherwise less is.
  std::string unit;
  std::vector<Peer> peers{};
  Target target{};

  /// The two parts of `what`.
  [[nodiscard]] std::string table() const;
  [[nodiscard]] std::string name() const;

  /// Null if there is none.
  [[nodiscard]] const Peer* best_peer() const;
  /// How many times as good as the best peer Plait is.
  [[nodiscard]] std::optional<double> ratio() const;
  /// How many times as good as its target Plait is.
  [[nodiscard]] std::optional<double> attainment() const;
  /// The lesser of those two, so there is a gap below 1. Infinite if there is neither.
  [[nodiscard]] double margin() const;
  /// "ahead" or "behind", then "met" or "missed", each if it applies.
  [[nodiscard]] std::string verdict() const;
};

/// Prints the row, and appends it to the file that PLAIT_BENCH_ROWS names, if any. A missed target
/// never fails a benchmark: only a wrong result does.
void report(const Row& row);

/// Says that something cannot run here. scripts/bench repeats these lines at its end.
void leave_out(const std::string& what, const std::string& why);

}  // namespace bench
