#include <cstdio>
#include <vector>

#include "heat.hpp"

int main() {
  std::vector<double> ring(65536);
  ring[0] = 1000;

  plait::Runtime rt;
  auto even = rt.data(std::span(ring));
  auto odd = rt.vector<double>(ring.size());

  // The ring is one part here, and so its own neighbour on both sides.
  const auto step = [&](const plait::Vector<double>& now, const plait::Vector<double>& next) {
    rt.submit(DiffuseCell(), plait::range(now.size()), now.read(), now.read(), now.read(),
              next.write());
  };
  const plait::Recording two_steps = rt.record([&] {
    step(even, odd);
    step(odd, even);
  });
  for (int i = 0; i < 50; ++i) rt.launch(two_steps);
  rt.wait();
  std::printf("peak %.3f\n", ring[0]);
}
