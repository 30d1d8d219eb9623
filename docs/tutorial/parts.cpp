#include <cstdio>
#include <functional>
#include <utility>
#include <vector>

#include "heat.hpp"

int main() {
  std::vector<double> ring(65536);
  ring[0] = 1000;
  double total = 0;

  plait::Runtime rt;
  constexpr std::size_t parts = 8;
  auto now = rt.data(std::span(ring)).split(parts);
  auto next = rt.vector<double>(ring.size()).split(parts);

  for (int step = 1; step <= 100; ++step) {
    for (std::size_t p = 0; p < parts; ++p)
      rt.submit({.name = "diffuse"}, diffuse, now[(p + parts - 1) % parts].read(), now[p].read(),
                now[(p + 1) % parts].read(), next[p].write());
    std::swap(now, next);

    if (step % 50 == 0) {
      const auto cells = rt.acquire(now[0].read());
      std::printf("step %d: peak %.3f\n", step, cells->front());
    }
  }

  plait::Data<double> sum = rt.data(total);
  sum.reduce_with(0.0, std::plus{});
  for (const auto& part : now) rt.submit({.name = "add_up"}, add_up, part.read(), sum.reduce());
  rt.wait();
  std::printf("total %.3f\n", total);
}
