// This compiles only if the package has told nvcc of C++20, and to let device code use spans.
#include <span>

__global__ void twice(std::span<float> x) { x[threadIdx.x] *= 2; }
