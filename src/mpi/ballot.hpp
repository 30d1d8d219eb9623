#pragma once

#include <cstdint>

namespace plait::detail {

/// One rank's report at a wait. The largest value of each field says what holds for all.
struct Ballot {
  std::int64_t hash;
  std::int64_t inverse_hash;
  std::int64_t steps;
  std::int64_t inverse_steps;
  std::int64_t is_broken;
  std::int64_t missed_a_value;
  std::int64_t failure;  ///< 0 for none. A rank's own failure beats a second-hand one, a low rank a
                         ///< high one.
  std::int64_t skips_audit;  ///< The rank has none, or cannot stay for it.
  std::int64_t audited_reads;
  std::int64_t inverse_audited_reads;

  [[nodiscard]] bool agrees() const { return hash == ~inverse_hash && is_broken == 0; }
};

}  // namespace plait::detail
