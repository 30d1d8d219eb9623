#include "layouts/kernels.hpp"

namespace plait::test {

template <class View>
__global__ void stamp_kernel(View view) {
  stamp(view);
}

template <class View>
void stamp_cuda(cuda::Context& context, View view) {
  stamp_kernel<<<1, 1, 0, context.stream()>>>(view);
}

template void stamp_cuda(cuda::Context&, BlockView<int>);
template void stamp_cuda(cuda::Context&, CsrView<double>);

}  // namespace plait::test
