#include "kernels.hpp"

#include <cub/block/block_reduce.cuh>

#include "common/grid.cuh"

namespace cg {
namespace {

using example::block_size;
using example::blocks_for;
using example::first_index;
using example::index_stride;

/// All threads of a block call it.
__device__ void add_to(double* sum, double mine) {
  using Reduce = cub::BlockReduce<double, block_size>;
  __shared__ Reduce::TempStorage storage;
  const double block = Reduce(storage).Sum(mine);
  if (threadIdx.x == 0) atomicAdd(sum, block);
}

__global__ void multiply(Rows a, const double* p, double* q, double* pq) {
  double mine = 0;
  for (auto i = first_index(); i < a.rows; i += index_stride()) mine += multiply_row(i, a, p, q);
  add_to(pq, mine);
}

__global__ void move(std::size_t rows, const State* state, const double* pq, const double* p,
                     const double* q, double* x, double* r, double* rr) {
  if (state->given(*pq) != Status::running) return;
  const double alpha = state->rr / *pq;
  double mine = 0;
  for (auto i = first_index(); i < rows; i += index_stride())
    mine += move_row(i, alpha, p, q, x, r);
  add_to(rr, mine);
}

__global__ void advance(State* state, double* pq, double* rr) { state->advance(*pq, *rr); }

__global__ void turn(std::size_t rows, const State* state, const double* r, double* p) {
  if (state->status != Status::running) return;
  for (auto i = first_index(); i < rows; i += index_stride()) turn_row(i, state->beta, r, p);
}

}  // namespace

void multiply_cuda(Context& context, Rows a, In p, Out q, double* pq) {
  multiply<<<blocks_for(a.rows), block_size, 0, context.stream()>>>(a, p.data(), q.data(), pq);
}

void move_cuda(Context& context, const State* state, const double* pq, In p, In q, Out x, Out r,
               double* rr) {
  move<<<blocks_for(p.size()), block_size, 0, context.stream()>>>(p.size(), state, pq, p.data(),
                                                                  q.data(), x.data(), r.data(), rr);
}

void advance_cuda(Context& context, State* state, double* pq, double* rr) {
  advance<<<1, 1, 0, context.stream()>>>(state, pq, rr);
}

void turn_cuda(Context& context, const State* state, In r, Out p) {
  turn<<<blocks_for(p.size()), block_size, 0, context.stream()>>>(p.size(), state, r.data(),
                                                                  p.data());
}

}  // namespace cg
