#pragma once

#include <plait/cuda.hpp>

#include "wc/block.hpp"

namespace plait::wc {

/// Enqueues a kernel that adds the block's counts to `counts`. Both are in device memory.
void count_cuda(cuda::Context& context, const Block* block, Rules rules, Counts* counts);

}  // namespace plait::wc
