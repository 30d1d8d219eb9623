#include "resident.hpp"

#include <cstddef>
#include <cstdint>
#include <vector>

#include <plait/cusolver.hpp>

#include "common/program.hpp"
#include "common/timing.hpp"
#include "device_array.hpp"

namespace bench {
namespace {

using example::check;
using plait::cuda::check;

void copy(plait::MatrixView<double> to, plait::MatrixView<const double> from) {
  check(cudaMemcpy2D(to.data, to.ld * sizeof(double), from.data, from.ld * sizeof(double),
                     from.rows * sizeof(double), from.cols, cudaMemcpyDefault));
  check(cudaDeviceSynchronize());
}

}  // namespace

double time_resident_potrf(plait::MatrixView<double> host) {
  plait::cuda::Context default_stream(0, nullptr);
  auto* solver = plait::cuda::cusolver(default_stream);
  const auto n = static_cast<std::int64_t>(host.rows);
  const auto memory = device_array<double>(host.rows * host.cols);
  const plait::MatrixView<double> a(memory.get(), host.rows, host.cols);

  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  check(cusolverDnXpotrf_bufferSize(solver, nullptr, CUBLAS_FILL_MODE_LOWER, n, CUDA_R_64F, a.data,
                                    n, CUDA_R_64F, &device_bytes, &host_bytes));
  const auto device_work = device_array<std::byte>(device_bytes);
  std::vector<std::byte> host_work(host_bytes);
  const auto device_info = device_array<int>(1);
  const auto potrf = [&] {
    check(cusolverDnXpotrf(solver, nullptr, CUBLAS_FILL_MODE_LOWER, n, CUDA_R_64F, a.data, n,
                           CUDA_R_64F, device_work.get(), device_bytes, host_work.data(),
                           host_bytes, device_info.get()));
    check(cudaDeviceSynchronize());
  };

  // The first call pays for what a new handle sets up.
  copy(a, host);
  potrf();
  copy(a, host);
  const double time = example::seconds(potrf);

  int info = 0;
  check(cudaMemcpy(&info, device_info.get(), sizeof info, cudaMemcpyDefault));
  example::require(info == 0, "cuSOLVER found the matrix not positive definite");
  copy(host, a);
  return time;
}

}  // namespace bench
