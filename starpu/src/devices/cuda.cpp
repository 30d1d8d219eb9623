#include <plait/cuda.hpp>

#include "cuda/calls.hpp"
#include "devices/workers.hpp"

namespace plait::starpu {
namespace {

const cuda::Context& cuda_context(const Stream& stream) {
  return *static_cast<cuda::Context*>(stream.context);
}

void require(const char* call, cudaError_t status) {
  if (cuda::handled(status) != cudaSuccess) misuse(call, cuda::text_of(status));
}

/// A copy without a stream has gone into the thread's own, which no other work holds up.
int end_copy(const char* call, cudaStream_t stream) {
  if (stream != nullptr) return -EAGAIN;
  require(call, cudaStreamSynchronize(cudaStreamPerThread));
  return 0;
}

cudaStream_t or_own(cudaStream_t stream) {
  return stream != nullptr ? stream : cudaStreamPerThread;
}

}  // namespace

void drain_cuda(void* context) {
  cuda::require(cudaStreamSynchronize(static_cast<cuda::Context*>(context)->stream()),
                "waiting for the stream");
}

}  // namespace plait::starpu

using namespace plait::starpu;

cudaStream_t starpu_cuda_get_local_stream() {
  return cuda_context(local_stream(__func__, STARPU_CUDA_WORKER)).stream();
}

const cudaDeviceProp* starpu_cuda_get_device_properties(unsigned workerid) {
  if (worker(__func__, static_cast<int>(workerid)).type != STARPU_CUDA_WORKER)
    misuse(__func__, "worker " + std::to_string(workerid) + " is not a CUDA worker");
  // Codelets ask for each task, and CUDA is slow to answer.
  static const std::vector<cudaDeviceProp> of_devices = [call = __func__] {
    int count = 0;
    require(call, cudaGetDeviceCount(&count));
    std::vector<cudaDeviceProp> all(count);
    for (int i = 0; i < count; ++i) require(call, cudaGetDeviceProperties(&all[i], i));
    return all;
  }();
  return &of_devices[cuda_context(streams()[workerid]).device()];
}

void starpu_cuda_set_device(unsigned devid) {
  const Stream& stream = stream_of_device(__func__, STARPU_CUDA_WORKER, static_cast<int>(devid));
  require(__func__, cudaSetDevice(cuda_context(stream).device()));
}

int starpu_cuda_copy_async_sync(void* src, unsigned /*src_node*/, void* dst, unsigned /*dst_node*/,
                                size_t size, cudaStream_t stream, cudaMemcpyKind kind) {
  require(__func__, cudaMemcpyAsync(dst, src, size, kind, or_own(stream)));
  return end_copy(__func__, stream);
}

int starpu_cuda_copy2d_async_sync(void* src, unsigned src_node, void* dst, unsigned dst_node,
                                  size_t row_size, size_t rows, size_t src_pitch, size_t dst_pitch,
                                  cudaStream_t stream, cudaMemcpyKind kind) {
  return starpu_cuda_copy3d_async_sync(src, src_node, dst, dst_node, row_size, rows, src_pitch,
                                       dst_pitch, 1, 0, 0, stream, kind);
}

int starpu_cuda_copy3d_async_sync(void* src, unsigned /*src_node*/, void* dst,
                                  unsigned /*dst_node*/, size_t row_size, size_t rows,
                                  size_t src_pitch, size_t dst_pitch, size_t planes,
                                  size_t src_plane_pitch, size_t dst_plane_pitch,
                                  cudaStream_t stream, cudaMemcpyKind kind) {
  for (size_t plane = 0; plane < planes; ++plane) {
    require(__func__,
            cudaMemcpy2DAsync(static_cast<char*>(dst) + plane * dst_plane_pitch, dst_pitch,
                              static_cast<char*>(src) + plane * src_plane_pitch, src_pitch,
                              row_size, rows, kind, or_own(stream)));
  }
  return end_copy(__func__, stream);
}

void starpu_cuda_report_error(const char* func, const char* file, int line, cudaError_t status) {
  plait_starpu_abort(func, file, line, "CUDA", "%s", plait::cuda::text_of(status).c_str());
}

void starpu_cublas_report_error(const char* func, const char* file, int line, int status) {
  plait_starpu_abort(func, file, line, "cuBLAS", "status %d", status);
}
