#include <cstdio>
#include <vector>

#include <plait/plait.hpp>

int main() {
  std::vector<float> xs(1'000'000, 1.f);
  double total = 0;

  plait::Runtime rt;
  auto x = rt.data(std::span(xs));           // a vector
  plait::Data<double> sum = rt.data(total);  // a variable
  sum.reduce_with(0.0, std::plus{});

  auto add = [](std::span<const float> v, double& s) {
    for (float f : v) s += f;
  };
  for (auto& part : x.split(64)) rt.submit(add, part.read(), sum.reduce());
  rt.wait();

  std::printf("%.0f\n", total);
  return total == 1e6 ? 0 : 1;
}
