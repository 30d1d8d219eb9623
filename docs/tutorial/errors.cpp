#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "heat.hpp"

void fill(double heat, Out cells) {
  if (heat < 0) throw std::domain_error("heat cannot be negative");
  std::ranges::fill(cells, heat);
}

int main() {
  double total = 0;
  plait::Runtime rt;
  auto ring = rt.vector<double>(100).named("ring");
  auto sum = rt.data(total);

  try {
    rt.submit({.name = "add_up"}, add_up, ring.read(), sum.update());
  } catch (const plait::Error& error) {
    std::printf("submit: %s\n", error.what());
  }

  rt.submit({.name = "fill"}, fill, -1.0, ring.write());
  rt.submit(add_up, ring.read(), sum.update());  // skipped: it needs what `fill` writes
  try {
    rt.wait();
  } catch (const plait::TaskError& error) {
    std::printf("wait: %s\n", error.what());
  }

  total = 0;
  rt.submit(fill, 10.0, ring.write());
  rt.submit(add_up, ring.read(), sum.update());
  rt.wait();
  std::printf("total %.3f\n", total);
}
