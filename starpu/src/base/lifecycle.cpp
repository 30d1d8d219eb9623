#include "base/lifecycle.hpp"

#include <algorithm>

namespace plait::starpu {
namespace {

std::vector<Lifecycle>& list() {
  // Never destroyed: a program may shut down from a handler that runs at exit.
  static auto& all = *new std::vector<Lifecycle>;
  return all;
}

}  // namespace

Enlisted::Enlisted(const Lifecycle& family) noexcept {
  list().insert(std::ranges::upper_bound(list(), family.stage, {}, &Lifecycle::stage), family);
}

const std::vector<Lifecycle>& families() { return list(); }

}  // namespace plait::starpu
