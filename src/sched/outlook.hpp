#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <plait/access.hpp>

#include "sched/models.hpp"

namespace plait::detail {

/// The tasks since the last wait() that could run on either side, and which side would finish all
/// of them sooner. Deciding for the whole keeps a graph from being scattered over both, where the
/// transfers would cost more than any single task gains. Submitting side only.
class Outlook {
 public:
  Outlook(Models& models, unsigned workers) : models_(models), workers_(workers) {}

  void add(KernelModel& model, float size, bool uses_all_workers, std::span<const Use> uses);

  /// Leaves its outcome with its kernels, as their forecast for next time.
  void end();

 private:
  void publish(bool final);
  [[nodiscard]] double width() const;
  [[nodiscard]] double parallel(const KernelModel& model) const;
  [[nodiscard]] float advantage() const;

  Models& models_;
  unsigned workers_;
  std::vector<KernelModel*> kernels_;
  std::uint64_t tasks_ = 0;
  std::uint64_t base_depth_ = 0;
  std::uint64_t depth_ = 0;
  double copies_ = 0;
  double copied_bytes_ = 0;
};

}  // namespace plait::detail
