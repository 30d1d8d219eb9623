#include "solve.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

namespace cg {
namespace {

void multiply_cpu(Rows a, In p, Out q, double& pq) {
  double mine = 0;
  for (std::size_t i = 0; i < a.rows; ++i) mine += multiply_row(i, a, p.data(), q.data());
  pq += mine;
}

void move_cpu(const State& state, double pq, In p, In q, Out x, Out r, double& rr) {
  if (state.given(pq) != Status::running) return;
  const double alpha = state.rr / pq;
  double mine = 0;
  for (std::size_t i = 0; i < p.size(); ++i)
    mine += move_row(i, alpha, p.data(), q.data(), x.data(), r.data());
  rr += mine;
}

void advance_cpu(State& state, double& pq, double& rr) { state.advance(pq, rr); }

void turn_cpu(const State& state, In r, Out p) {
  if (state.status != Status::running) return;
  const double beta = state.beta;
  for (std::size_t i = 0; i < p.size(); ++i) turn_row(i, beta, r.data(), p.data());
}

constexpr plait::Kernel multiply("cg.multiply", multiply_cpu, PLAIT_CUDA_IMPL(multiply_cuda));
constexpr plait::Kernel move("cg.move", move_cpu, PLAIT_CUDA_IMPL(move_cuda));
constexpr plait::Kernel advance("cg.advance", advance_cpu, PLAIT_CUDA_IMPL(advance_cuda));
constexpr plait::Kernel turn("cg.turn", turn_cpu, PLAIT_CUDA_IMPL(turn_cuda));

}  // namespace

State solve(plait::Runtime& rt, Rows matrix, In b, Out solution, const Settings& settings) {
  std::ranges::fill(solution, 0);
  std::vector<double> residual(b.begin(), b.end());
  std::vector<double> direction = residual;
  const double bb = std::inner_product(b.begin(), b.end(), b.begin(), 0.0);

  const std::size_t blocks = settings.blocks;
  const auto a = plait::row_blocks(rt.data(matrix), blocks);
  const auto x = rt.data(solution).split(blocks);
  const auto r = rt.data(std::span(residual)).split(blocks);
  const auto q = rt.vector<double>(b.size()).split(blocks);
  const auto whole_p = rt.data(std::span(direction));
  // On a GPU, a change between a whole and its parts is a copy, which one block can spare itself.
  const auto p = blocks == 1 ? std::vector{whole_p} : whole_p.split(blocks);
  const auto pq = rt.variable(0.0).reduce_with(0.0, std::plus{});
  const auto rr = rt.variable(0.0).reduce_with(0.0, std::plus{});
  const auto state = rt.variable(State{.rr = bb,
                                       .rr_goal = bb * settings.tolerance * settings.tolerance,
                                       .max_iterations = settings.max_iterations});

  const plait::TaskOptions there{.on = settings.place};
  const plait::Recording iterations = rt.record([&] {
    for (std::size_t k = 0; k < settings.batch; ++k) {
      for (std::size_t i = 0; i < blocks; ++i)
        rt.submit(there, multiply, a[i].read(), whole_p.read(), q[i].write(), pq.reduce());
      for (std::size_t i = 0; i < blocks; ++i)
        rt.submit(there, move, state.read(), pq.read(), p[i].read(), q[i].read(), x[i].update(),
                  r[i].update(), rr.reduce());
      rt.submit(there, advance, state.update(), pq.update(), rr.update());
      for (std::size_t i = 0; i < blocks; ++i)
        rt.submit(there, turn, state.read(), r[i].read(), p[i].update());
    }
  });

  State last{};
  while (last.status == Status::running) {
    rt.launch(iterations);
    last = *rt.acquire(state.read());
  }
  rt.wait();
  return last;
}

}  // namespace cg
