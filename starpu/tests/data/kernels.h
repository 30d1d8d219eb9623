/* Codelets for the CPU and a device, on unsigned in up to three dimensions or in a CSR matrix. */
#ifndef PLAIT_STARPU_TESTS_DATA_KERNELS_H
#define PLAIT_STARPU_TESTS_DATA_KERNELS_H

#include "check.h"

/* Each element x becomes factor * x + term. With a factor of 0, x is not read. */
void affine(int where, starpu_data_handle_t handle, int mode, unsigned factor, unsigned term);
/* The same as a task to change before it is submitted. */
struct starpu_task* affine_task(int where, starpu_data_handle_t handle, int mode, unsigned factor,
                                unsigned term);
/* `*sum` becomes that of the elements. */
void sum_up(int where, starpu_data_handle_t handle, unsigned* sum);
unsigned sum_of(starpu_data_handle_t handle);

/* Sums with a start of zero. */
extern struct starpu_codelet add_codelet;
extern struct starpu_codelet zero_codelet;

starpu_data_handle_t variable_at(unsigned* value);
/* Null gives a handle without a home. */
starpu_data_handle_t vector_at(unsigned* values, unsigned count);
void count_up(unsigned* values, unsigned count);

/* The device is one of OpenCL's, or with PLAIT_TEST_ON_CUDA a GPU. These return its memory node. */
#define DEVICE (STARPU_OPENCL | STARPU_CUDA)
#define ON_DEVICE(function) .opencl_funcs = {function}, .cuda_funcs = {function}
unsigned start_device(void); /* beside one CPU worker */
unsigned start_device_beside(int cpu_workers);
/* Reads or writes the memory that a kernel or an acquisition got on that node. */
void device_read(uintptr_t buffer, size_t offset, void* host, size_t bytes);
void device_write(uintptr_t buffer, size_t offset, const void* host, size_t bytes);

void set_flag(void* flag);
void await_flag(const int* flag);
int flag_is_set(const int* flag);

#endif
