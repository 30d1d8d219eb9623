#pragma once

#include <vector>

#include "wc/text.hpp"

namespace plait::wc {

/// Gives what `count_bytewise` gives, with the best instructions that this CPU has.
Counts count_simd(Text text, Window before, Rules rules);

struct SimdKernel {
  const char* name;
  Counts (*count)(Text text, Window before, Rules rules);
};

/// The versions of `count_simd` that this CPU can run, the best first.
std::vector<SimdKernel> simd_kernels();

}  // namespace plait::wc
