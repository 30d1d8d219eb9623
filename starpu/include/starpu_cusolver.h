/* The calling worker's cuSOLVER handles. The first two are tied to its stream. */
#include <starpu.h>

#ifndef PLAIT_STARPU_CUSOLVER_H
#define PLAIT_STARPU_CUSOLVER_H

#ifdef STARPU_USE_CUDA
#include <cusolverDn.h>
#include <cusolverRf.h>
#include <cusolverSp.h>

#ifdef __cplusplus
extern "C" {
#endif

cusolverDnHandle_t starpu_cusolverDn_get_local_handle(void);
cusolverSpHandle_t starpu_cusolverSp_get_local_handle(void);
cusolverRfHandle_t starpu_cusolverRf_get_local_handle(void);

/* Prints the status and aborts. */
void starpu_cusolver_report_error(const char* func, const char* file, int line,
                                  cusolverStatus_t status);
#define STARPU_CUSOLVER_REPORT_ERROR(status) starpu_cusolver_report_error(PLAIT_STARPU_HERE, status)

#ifdef __cplusplus
}
#endif

#endif
#endif
