#pragma once

#include <cstddef>
#include <cstdint>

namespace bench {

/// thrust::set_intersection on device memory. By default it allocates its workspace in each call.
std::size_t thrust_intersection(const std::uint32_t* a, const std::uint32_t* b, std::size_t size,
                                std::uint32_t* out, bool keep_workspace);

/// Reports the rows for arrays that are on the GPU, if there is one.
void compare_on_gpu(std::size_t size);

}  // namespace bench
