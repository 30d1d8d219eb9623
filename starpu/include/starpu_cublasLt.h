/* The calling worker's cuBLASLt handle. */
#include <starpu.h>

#ifndef PLAIT_STARPU_CUBLASLT_H
#define PLAIT_STARPU_CUBLASLT_H

#ifdef STARPU_USE_CUDA
#include <cublasLt.h>

#ifdef __cplusplus
extern "C" {
#endif

cublasLtHandle_t starpu_cublasLt_get_local_handle(void);

#ifdef __cplusplus
}
#endif

#endif
#endif
