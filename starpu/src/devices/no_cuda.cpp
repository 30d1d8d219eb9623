// A build without CUDA has no CUDA worker on which to start a library.
#include "devices/workers.hpp"

void starpu_cublas_init() {}
void starpu_cublas_shutdown() {}
void starpu_cublasLt_init() {}
void starpu_cublasLt_shutdown() {}
void starpu_cusolver_init() {}
void starpu_cusolver_shutdown() {}
void starpu_cusparse_init() {}
void starpu_cusparse_shutdown() {}

void starpu_cublas_set_stream() { plait::starpu::local_stream(__func__, STARPU_CUDA_WORKER); }
