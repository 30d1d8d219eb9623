/* The calling worker's cuBLAS handle, which is tied to its stream. */
#include <starpu.h>

#ifndef PLAIT_STARPU_CUBLAS_V2_H
#define PLAIT_STARPU_CUBLAS_V2_H

#ifdef STARPU_USE_CUDA
#include <cublas_v2.h>

#ifdef __cplusplus
extern "C" {
#endif

cublasHandle_t starpu_cublas_get_local_handle(void);

#ifdef __cplusplus
}
#endif

#endif
#endif
