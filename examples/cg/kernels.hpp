// The steps of an iteration. Each is written once, for one row, and runs on the CPU and on CUDA.
#pragma once

#include <cfloat>
#include <cstddef>
#include <cstdint>
#include <span>

#include <plait/csr.hpp>
#include <plait/cuda.hpp>

namespace cg {

using Rows = plait::CsrView<const double>;
using In = std::span<const double>;
using Out = std::span<double>;

enum class Status : std::uint8_t { running, converged, indefinite, overflowed, out_of_iterations };

/// The scalars of the method. Once it has stopped, further iterations change nothing, so a launch
/// may run past the end, even past a residual of zero.
struct State {
  double rr;  ///< The squared norm of the residual r.
  double rr_goal;
  std::size_t max_iterations;
  std::size_t iterations = 0;
  double beta = 0;
  Status status = Status::running;

  /// What the curvature `pq` along the search direction p says, with q = A p.
  [[nodiscard]] PLAIT_HOST_DEVICE Status given(double pq) const {
    if (status != Status::running) return status;
    if (pq <= 0) return Status::indefinite;
    return pq <= DBL_MAX ? Status::running : Status::overflowed;
  }

  /// Ends an iteration, and clears the two sums for the next.
  PLAIT_HOST_DEVICE void advance(double& pq, double& next_rr) {
    status = given(pq);
    if (status == Status::running) {
      beta = next_rr / rr;
      rr = next_rr;
      if (++iterations == max_iterations) status = Status::out_of_iterations;
      if (rr <= rr_goal) status = Status::converged;
    }
    pq = next_rr = 0;
  }
};

PLAIT_HOST_DEVICE inline double row_times(const Rows& a, std::size_t i, const double* x) {
  double sum = 0;
  const std::size_t end = a.row_end(i);
  for (std::size_t k = a.row_begin(i); k < end; ++k) sum += a.values[k] * x[a.columns[k]];
  return sum;
}

/// q = A p, with all of p. Returns the row's share of p'q.
PLAIT_HOST_DEVICE inline double multiply_row(std::size_t i, const Rows& a, const double* p,
                                             double* q) {
  q[i] = row_times(a, i, p);
  return p[a.first_row + i] * q[i];
}

/// Moves x along p. Returns the row's share of the new r'r.
PLAIT_HOST_DEVICE inline double move_row(std::size_t i, double alpha, const double* p,
                                         const double* q, double* x, double* r) {
  x[i] += alpha * p[i];
  r[i] -= alpha * q[i];
  return r[i] * r[i];
}

/// The next search direction.
PLAIT_HOST_DEVICE inline void turn_row(std::size_t i, double beta, const double* r, double* p) {
  p[i] = r[i] + beta * p[i];
}

using plait::cuda::Context;

void multiply_cuda(Context& context, Rows a, In p, Out q, double* pq);
void move_cuda(Context& context, const State* state, const double* pq, In p, In q, Out x, Out r,
               double* rr);
void advance_cuda(Context& context, State* state, double* pq, double* rr);
void turn_cuda(Context& context, const State* state, In r, Out p);

}  // namespace cg
