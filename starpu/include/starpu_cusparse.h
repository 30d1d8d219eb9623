/* The calling worker's cuSPARSE handle, which is tied to its stream. */
#include <starpu.h>

#ifndef PLAIT_STARPU_CUSPARSE_H
#define PLAIT_STARPU_CUSPARSE_H

#ifdef STARPU_USE_CUDA
#include <cusparse.h>

#ifdef __cplusplus
extern "C" {
#endif

cusparseHandle_t starpu_cusparse_get_local_handle(void);

#ifdef __cplusplus
}
#endif

#endif
#endif
