#include <cstdio>
#include <vector>

#include "simulate.hpp"

int main() {
  std::vector<double> ring(65536);
  ring[0] = 1000;
  double total = 0;

  plait::Runtime rt;
  const bool has_gpu = rt.start(plait::cuda::backend()) > 0;
  const plait::Place place = has_gpu ? plait::cuda::device() : plait::cpu;
  std::puts(has_gpu ? "on the GPU" : "GPU skipped: on the CPU");

  const Parts now = rt.data(std::span(ring)).split(8);
  const Parts next = rt.vector<double>(ring.size()).split(8);
  const auto sum = rt.data(total);
  simulate(rt, place, now, next, sum);
  rt.wait();
  std::printf("peak %.3f, total %.3f\n", ring[0], total);
}
