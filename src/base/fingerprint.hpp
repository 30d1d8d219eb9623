#pragma once

#include <sys/uio.h>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace plait::detail {

/// A hash of runs of memory, which does not depend on where they are cut. It reads through the
/// kernel of the system, since a handle may name memory that is not there. A thread makes one at a
/// time.
class Fingerprint {
 public:
  void add(std::uintptr_t address, std::size_t bytes);

  /// Returns nothing if the system refuses.
  std::optional<std::uint64_t> finish();
  /// Afterwards: whether all of the memory was there.
  [[nodiscard]] bool is_whole() const { return is_whole_; }

 private:
  void read_runs();
  void hash_buffer();

  std::vector<iovec> runs_;
  std::size_t in_runs_ = 0;
  std::size_t in_buffer_ = 0;
  std::uint64_t hash_ = 0;
  bool is_refused_ = false;
  bool is_whole_ = true;
};

}  // namespace plait::detail
