#include <cstdio>
#include <span>
#include <utility>
#include <vector>

#include <plait/plait.hpp>

void diffuse(std::span<const double> now, std::span<double> next) {
  const std::size_t n = now.size();
  for (std::size_t i = 0; i < n; ++i)
    next[i] = (now[(i + n - 1) % n] + 2 * now[i] + now[(i + 1) % n]) / 4;
}

int main() {
  std::vector<double> ring(65536);
  ring[0] = 1000;

  plait::Runtime rt;
  plait::Vector<double> now = rt.data(std::span(ring));         // the program's memory
  plait::Vector<double> next = rt.vector<double>(ring.size());  // the runtime's

  for (int step = 0; step < 100; ++step) {
    rt.submit(diffuse, now.read(), next.write());
    std::swap(now, next);
  }
  rt.wait();
  std::printf("peak %.3f\n", ring[0]);
}
