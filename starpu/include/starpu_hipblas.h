/* There is never a HIP worker on which to start hipBLAS. Portable programs ask all the same. */
#include <starpu.h>

#ifndef PLAIT_STARPU_HIPBLAS_H
#define PLAIT_STARPU_HIPBLAS_H

#ifdef __cplusplus
extern "C" {
#endif

void starpu_hipblas_init(void);
void starpu_hipblas_shutdown(void);

#ifdef __cplusplus
}
#endif

#endif
