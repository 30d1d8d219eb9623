#include <cstdio>
#include <vector>

#include "heat.hpp"

int main() try {
  std::vector<double> ring(100, 10.0);
  double loss = 0;

  plait::Runtime rt;
  auto cells = rt.data(std::span(ring)).named("ring");
  auto loss_data = rt.data(loss).named("loss");

  rt.submit([](double& value) { value = 1; }, loss_data.write());
  const auto cool = [&loss](Out all) {  // wrong: it should get loss_data.read()
    for (double& heat : all) heat -= loss;
  };
  rt.submit({.name = "cool"}, cool, cells.update());
  rt.wait();
  std::printf("peak %.3f\n", ring[0]);
} catch (const plait::Error& error) {
  std::puts(error.what());
}
