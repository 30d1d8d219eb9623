// The measurements of one implementation on one architecture, and what they predict.
#pragma once

#include <starpu.h>

#include <cstdint>
#include <map>
#include <span>
#include <vector>

namespace plait::starpu {

/// What a run time depends on.
struct Workload {
  std::uint32_t footprint = 0;
  std::size_t size = 0;
  /// For multiple regression: 1, then the value of each combination of parameters.
  std::vector<double> terms = {};
};

/// The program sees the base, whose list and coefficients point into the rest.
class History : public starpu_perfmodel_per_arch {
 public:
  using Entry = starpu_perfmodel_history_entry;

  History() : starpu_perfmodel_per_arch() {}
  History(const History&) = delete;
  History& operator=(const History&) = delete;

  void add(const Workload& workload, double time, unsigned count, double flops);
  /// Adds runs that are known by their count, `sum` and `sum2`.
  void add(const Entry& runs);

  /// Brings `regression` up to date.
  void fit();
  /// NaN if there are too few measurements.
  double predict(starpu_perfmodel_type type, const Workload& workload);

  /// The normal equations of the multiple regression: n rows of n factors and a right side.
  std::vector<double> equations;

 private:
  struct Listed {
    Entry entry{};
    starpu_perfmodel_history_list link{};
  };

  void fit_power();
  void fit_shifted_power();
  void fit_terms();

  std::map<std::pair<std::uint32_t, std::size_t>, Listed> entries_;  ///< By footprint and size.
  std::vector<double> coefficients_;
  bool is_fitted_ = false;
};

template <class Visit>
void for_each_entry(const starpu_perfmodel_per_arch& history, Visit visit) {
  for (const auto* link = history.list; link != nullptr; link = link->next) visit(*link->entry);
}

}  // namespace plait::starpu
