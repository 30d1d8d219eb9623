// The loops of parts.cpp, for any place.
#pragma once

#include <functional>
#include <utility>
#include <vector>

#include "kernels.hpp"

using Parts = std::vector<plait::Vector<double>>;

/// Submits 100 steps, whose result is in `now`, and the sum of that.
inline void simulate(plait::Runtime& rt, plait::Place place, Parts now, Parts next,
                     const plait::Data<double>& sum) {
  const std::size_t parts = now.size();
  for (int step = 0; step < 100; ++step) {
    for (std::size_t p = 0; p < parts; ++p)
      rt.submit({.on = place}, diffuse_anywhere, now[(p + parts - 1) % parts].read(), now[p].read(),
                now[(p + 1) % parts].read(), next[p].write());
    std::swap(now, next);
  }
  sum.reduce_with(0.0, std::plus{});
  for (const auto& part : now) rt.submit({.on = place}, add_up_anywhere, part.read(), sum.reduce());
}
