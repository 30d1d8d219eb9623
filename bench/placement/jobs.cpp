#include <chrono>
#include <numeric>
#include <span>
#include <thread>
#include <vector>

#include "cholesky/host_matrix.hpp"
#include "cholesky/kernels.hpp"
#include "cholesky/problem.hpp"
#include "common/cuda_check.hpp"
#include "common/program.hpp"
#include "common/timing.hpp"
#include "dot/kernel.hpp"
#include "job.hpp"

namespace bench {
namespace {

using plait::cuda::Context;

void occupy(Context& context, int* /*status*/) {
  const auto nap = [](void* /*unused*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  example::check(cudaLaunchHostFunc(context.stream(), nap, nullptr));
}

/// Runs `function(context, square, status)` on every stream. A task takes a further stream only
/// while the others are busy, so slow tasks spread first, and their successors follow them.
template <class F>
void on_every_stream(plait::Runtime& rt, std::size_t side, F function) {
  const auto warm = [=](Context& context, cholesky::Tile square, int* status) {
    example::check(cudaMemsetAsync(square.data, 0, square.ld * square.cols * sizeof(double),
                                   context.stream()));
    function(context, square, status);
  };
  for (const int priority : {0, 1}) {
    const plait::TaskOptions options{.name = "warm-up", .priority = priority};
    std::vector<plait::Data<int>> statuses(16);
    for (auto& status : statuses) {
      status = rt.variable<int>();
      rt.submit(options, plait::cuda::impl(occupy), status.write());
    }
    for (const auto& status : statuses)
      rt.submit(options, plait::cuda::impl(warm), rt.matrix<double>(side, side).write(),
                status.update());
    rt.wait();
  }
}

class CholeskyJob final : public Job {
 public:
  CholeskyJob(std::size_t n, std::size_t tile) : matrix_(n, true), tile_(tile) {}

  void warm_up(plait::Runtime& rt) override {
    on_every_stream(rt, tile_, [](Context& context, cholesky::Tile a, int* status) {
      cholesky::potrf_cuda(context, a, status);
      cholesky::trsm_cuda(context, a, a);
      cholesky::syrk_cuda(context, a, a);
      cholesky::gemm_cuda(context, a, a, a);
    });
  }

  double time(plait::Runtime& rt, plait::Place place) override {
    cholesky::Problem problem(rt, matrix_.view(), tile_);
    const double seconds = problem.time(place);
    problem.verify();
    return seconds;
  }

 private:
  cholesky::HostMatrix matrix_;
  std::size_t tile_;
};

void add_dot(std::span<const double> x, std::span<const double> y, double& sum) {
  sum += std::transform_reduce(x.begin(), x.end(), y.begin(), 0.0);
}

class DotJob final : public Job {
 public:
  DotJob(std::size_t n, std::size_t parts)
      : both_(2 * n), pinned_(std::span(both_)), parts_(parts) {
    // Small integers, so that the sum is exact in any order.
    for (std::size_t i = 0; i < both_.size(); ++i) both_[i] = static_cast<double>(i % 13);
    add_dot(xs(), ys(), expected_);
  }

  void warm_up(plait::Runtime& rt) override {
    on_every_stream(rt, 2, [](Context& context, cholesky::Tile a, int* /*status*/) {
      dot_cuda(context, {a.data, 1}, {a.data, 1}, a.data + 1);
    });
  }

  double time(plait::Runtime& rt, plait::Place place) override {
    constexpr plait::Kernel dot("dot", add_dot, plait::cuda::impl(dot_cuda));
    double total = 0;
    const auto sum = rt.data(total).reduce_with(0.0, std::plus{});
    const auto x = rt.data(xs()).split(parts_);
    const auto y = rt.data(ys()).split(parts_);
    const double seconds = example::seconds([&] {
      for (std::size_t i = 0; i < parts_; ++i)
        rt.submit({.on = place}, dot, x[i].read(), y[i].read(), sum.reduce());
      rt.wait();
    });
    example::require(total == expected_, "the dot product differs from that of a serial loop");
    return seconds;
  }

 private:
  [[nodiscard]] std::span<const double> xs() const {
    return std::span(both_).first(both_.size() / 2);
  }
  [[nodiscard]] std::span<const double> ys() const {
    return std::span(both_).last(both_.size() / 2);
  }

  std::vector<double> both_;
  plait::cuda::Pinned pinned_;
  std::size_t parts_;
  double expected_ = 0;
};

}  // namespace

std::unique_ptr<Job> cholesky_job(std::size_t n, std::size_t tile) {
  return std::make_unique<CholeskyJob>(n, tile);
}

std::unique_ptr<Job> dot_job(std::size_t n, std::size_t parts) {
  return std::make_unique<DotJob>(n, parts);
}

}  // namespace bench
