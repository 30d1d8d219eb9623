#include "models/history.hpp"

#include <algorithm>
#include <cfenv>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/environment.hpp"

namespace plait::starpu {
namespace {

unsigned least_samples() {
  static const int least = number_from("STARPU_CALIBRATE_MINIMUM").value_or(10);
  return std::max(least, 1);
}

/// A least-squares fit of time - shift = factor * size ^ exponent, on logarithms.
struct PowerLaw {
  PowerLaw(const History& history, double shift, bool by_runs) {
    for_each_entry(history, [&](const History::Entry& entry) {
      if (entry.size == 0 || entry.mean <= shift) return;
      const double weight = by_runs ? entry.nsample : 1;
      const double ln_size = std::log(static_cast<double>(entry.size));
      const double ln_time = std::log(entry.mean - shift);
      n += weight;
      x += weight * ln_size;
      y += weight * ln_time;
      xx += weight * ln_size * ln_size;
      xy += weight * ln_size * ln_time;
    });
    exponent = (n * xy - x * y) / (n * xx - x * x);
    factor = std::exp((y - exponent * x) / n);
  }

  double n = 0, x = 0, y = 0, xx = 0, xy = 0;
  double exponent, factor;
};

double power(double factor, std::size_t size, double exponent) {
  return factor * std::pow(static_cast<double>(size), exponent);
}

}  // namespace

void History::add(const Workload& workload, double time, unsigned count, double flops) {
  add({0, 0, time * count, time * time * count, count, workload.footprint, workload.size, flops});
  const std::size_t n = workload.terms.size();
  // Equations of another size are from before the program changed its combinations.
  if (equations.size() != n * (n + 1)) equations.assign(n * (n + 1), 0);
  for (std::size_t row = 0; row < n; ++row)
    for (std::size_t i = 0; i <= n; ++i)
      equations[row * (n + 1) + i] +=
          count * workload.terms[row] * (i < n ? workload.terms[i] : time);
}

void History::add(const Entry& runs) {
  if (runs.nsample == 0) return;
  const auto [place, is_new] = entries_.try_emplace({runs.footprint, runs.size});
  auto& [entry, link] = place->second;
  if (is_new) {
    entry.footprint = runs.footprint;
    entry.size = runs.size;
    link = {list, &entry};
    list = &link;
  }
  entry.nsample += runs.nsample;
  entry.sum += runs.sum;
  entry.sum2 += runs.sum2;
  entry.flops = runs.flops;
  entry.mean = entry.sum / entry.nsample;
  entry.deviation = std::sqrt(std::max(0.0, entry.sum2 / entry.nsample - entry.mean * entry.mean));

  regression.nsample += runs.nsample;
  regression.minx = entries_.size() == 1 ? runs.size : std::min(regression.minx, runs.size);
  regression.maxx = std::max(regression.maxx, runs.size);
  is_fitted_ = false;
}

void History::fit() {
  if (std::exchange(is_fitted_, true)) return;
  // Too few sizes give NaNs and infinities, on which the program may have asked for a trap.
  std::fenv_t program;
  std::feholdexcept(&program);
  fit_power();
  fit_shifted_power();
  fit_terms();
  std::fesetenv(&program);
}

void History::fit_power() {
  const PowerLaw law(*this, 0, true);
  auto& r = regression;
  r.sumlnx = law.x;
  r.sumlny = law.y;
  r.sumlnx2 = law.xx;
  r.sumlnxlny = law.xy;
  r.alpha = law.factor;
  r.beta = law.exponent;
  // Sizes that lie close together say nothing about the slope.
  r.valid = r.nsample >= least_samples() && r.minx * 10 < r.maxx * 9 && std::isfinite(r.alpha);
}

// The constant lies between 0 and the shortest time. Each round narrows the grid around the best.
void History::fit_shifted_power() {
  auto& r = regression;
  r.nl_valid = r.valid != 0 && entries_.size() >= 3;
  if (r.nl_valid == 0) return;
  double shortest = INFINITY;
  for_each_entry(*this, [&](const Entry& entry) { shortest = std::min(shortest, entry.mean); });

  constexpr int points = 32;
  double least_error = INFINITY;
  double from = 0;
  double step = shortest / points;
  for (int round = 0; round < 5; ++round) {
    for (int i = 0; i < points; ++i) {
      const double shift = from + i * step;
      const PowerLaw law(*this, shift, false);
      double error = 0;
      for_each_entry(*this, [&](const Entry& entry) {
        error +=
            std::pow((power(law.factor, entry.size, law.exponent) + shift) / entry.mean - 1, 2);
      });
      if (!(error < least_error)) continue;
      least_error = error;
      r.a = law.factor;
      r.b = law.exponent;
      r.c = shift;
    }
    from = std::max(0.0, r.c - step);
    step *= 2.0 / points;
  }
  r.nl_valid = std::isfinite(least_error);
}

// Gauss-Jordan. The matrix is symmetric and not negative, so it needs no pivoting.
void History::fit_terms() {
  const auto n = static_cast<std::size_t>(std::sqrt(equations.size()));
  std::vector<double> rows = equations;
  const auto at = [&](std::size_t row, std::size_t i) -> double& {
    return rows[row * (n + 1) + i];
  };
  regression.multi_valid = 0;
  for (std::size_t k = 0; k < n; ++k) {
    if (!(at(k, k) > 1e-11 * equations[k * (n + 2)])) return;
    for (std::size_t row = 0; row < n; ++row) {
      const double ratio = at(row, k) / at(k, k);
      for (std::size_t i = k; i <= n && row != k; ++i) at(row, i) -= ratio * at(k, i);
    }
  }
  coefficients_.resize(n);
  for (std::size_t k = 0; k < n; ++k) coefficients_[k] = at(k, n) / at(k, k);
  regression.coeff = coefficients_.data();
  regression.ncoeff = static_cast<unsigned>(n);
  regression.multi_valid = n > 0;
}

double History::predict(starpu_perfmodel_type type, const Workload& workload) {
  const auto& r = regression;
  if (type != STARPU_HISTORY_BASED) fit();
  if (type == STARPU_MULTIPLE_REGRESSION_BASED) {
    if (r.multi_valid == 0 || r.ncoeff != workload.terms.size()) return NAN;
    return std::max(0.0,
                    std::inner_product(r.coeff, r.coeff + r.ncoeff, workload.terms.begin(), 0.0));
  }
  const bool is_in_range = workload.size * 10 >= r.minx * 9 && workload.size * 10 <= r.maxx * 11;
  if (type == STARPU_REGRESSION_BASED)
    return r.valid != 0 && is_in_range ? power(r.alpha, workload.size, r.beta) : NAN;
  if (type == STARPU_NL_REGRESSION_BASED && r.nl_valid != 0 && is_in_range)
    return power(r.a, workload.size, r.b) + r.c;

  double sum = 0;
  unsigned count = 0;
  for (auto each = entries_.lower_bound({workload.footprint, 0});
       each != entries_.end() && each->first.first == workload.footprint; ++each) {
    sum += each->second.entry.sum;
    count += each->second.entry.nsample;
  }
  return count >= least_samples() ? sum / count : NAN;
}

}  // namespace plait::starpu
