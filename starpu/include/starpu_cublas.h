/* Starting CUDA's libraries on each CUDA worker. Without such a worker there is nothing to do.
 * A library is loaded only here, so a program that does not use it never pays for it. */
#include <starpu.h>

#ifndef PLAIT_STARPU_CUBLAS_H
#define PLAIT_STARPU_CUBLAS_H

#ifdef __cplusplus
extern "C" {
#endif

void starpu_cublas_init(void);
void starpu_cublas_shutdown(void);
/* For codelets that use cuBLAS's first API, which has no handles. */
void starpu_cublas_set_stream(void);

void starpu_cublasLt_init(void);
void starpu_cublasLt_shutdown(void);
void starpu_cusolver_init(void);
void starpu_cusolver_shutdown(void);
void starpu_cusparse_init(void);
void starpu_cusparse_shutdown(void);

#ifdef __cplusplus
}
#endif

#endif
