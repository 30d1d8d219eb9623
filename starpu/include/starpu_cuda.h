/* Helpers for CUDA codelets. A `devid` is the CUDA runtime's number of the device. */
#include <starpu.h>

#ifndef PLAIT_STARPU_CUDA_H
#define PLAIT_STARPU_CUDA_H

#if defined(STARPU_USE_CUDA) && !defined(STARPU_DONT_INCLUDE_CUDA_HEADERS)
#include <cuda.h>
#include <cuda_runtime.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The stream of the worker that runs the calling codelet. */
cudaStream_t starpu_cuda_get_local_stream(void);
const struct cudaDeviceProp* starpu_cuda_get_device_properties(unsigned workerid);
void starpu_cuda_set_device(unsigned devid);

/* With a stream, these enqueue the copy and return -EAGAIN. Without, they wait and return 0.
 * Sizes and pitches are in bytes. */
int starpu_cuda_copy_async_sync(void* src, unsigned src_node, void* dst, unsigned dst_node,
                                size_t size, cudaStream_t stream, enum cudaMemcpyKind kind);
int starpu_cuda_copy2d_async_sync(void* src, unsigned src_node, void* dst, unsigned dst_node,
                                  size_t row_size, size_t rows, size_t src_pitch, size_t dst_pitch,
                                  cudaStream_t stream, enum cudaMemcpyKind kind);
int starpu_cuda_copy3d_async_sync(void* src, unsigned src_node, void* dst, unsigned dst_node,
                                  size_t row_size, size_t rows, size_t src_pitch, size_t dst_pitch,
                                  size_t planes, size_t src_plane_pitch, size_t dst_plane_pitch,
                                  cudaStream_t stream, enum cudaMemcpyKind kind);

/* These print the status and abort. */
void starpu_cuda_report_error(const char* func, const char* file, int line, cudaError_t status);
void starpu_cublas_report_error(const char* func, const char* file, int line, int status);
#define STARPU_CUDA_REPORT_ERROR(status) starpu_cuda_report_error(PLAIT_STARPU_HERE, status)
#define STARPU_CUBLAS_REPORT_ERROR(status) starpu_cublas_report_error(PLAIT_STARPU_HERE, status)

#ifdef __cplusplus
}
#endif

#endif
#endif
