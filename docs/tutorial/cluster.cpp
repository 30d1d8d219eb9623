#include <algorithm>
#include <cstdio>

#include <plait/mpi.hpp>

#include "simulate.hpp"

void ignite(double heat, Out cells) {
  std::ranges::fill(cells, 0.0);
  cells.front() = heat;
}

int main() {
  double total = 0;

  plait::mpi::Runtime rt;
  plait::mpi::Communicator& world = rt.world();
  const bool has_gpu = rt.start(plait::cuda::backend()) > 0;
  const plait::Place place = has_gpu ? plait::cuda::device() : plait::cpu;

  const Parts now = rt.vector<double>(65536).split(8);
  const Parts next = rt.vector<double>(65536).split(8);
  world.distribute(now, plait::mpi::block);
  world.distribute(next, plait::mpi::block);
  const auto sum = rt.data(total);  // it has no owner, so every rank keeps it

  for (std::size_t p = 0; p < now.size(); ++p)
    rt.submit(ignite, p == 0 ? 1000.0 : 0.0, now[p].write());
  simulate(rt, place, now, next, sum);
  rt.wait();

  const double peak = rt.acquire(now[0].read())->front();  // on every rank
  if (world.rank() == 0)
    std::printf("ranks %d, peak %.3f, total %.3f\n", world.size(), peak, total);
}
