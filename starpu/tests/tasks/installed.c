/* A program in C and in C++ that finds Plait where it looks for StarPU. */
#include <starpu.h>

#ifndef STARPU_PLAIT_VERSION
#error "this is StarPU itself"
#endif

static void twice(void** buffers, void* argument) {
  (void)argument;
  *(int*)STARPU_VARIABLE_GET_PTR(buffers[0]) *= 2;
}

int main(void) {
  struct starpu_conf conf;
  starpu_conf_init(&conf);
  starpu_conf_noworker(&conf);
  conf.ncpus = 1;
  STARPU_CHECK_RETURN_VALUE(starpu_init(&conf), "starpu_init");
  struct starpu_codelet cl;
  starpu_codelet_init(&cl);
  cl.cpu_funcs[0] = twice;
  cl.nbuffers = 1;
  int value = 21;
  starpu_data_handle_t handle;
  starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)&value, sizeof value);
  starpu_task_insert(&cl, STARPU_RW, handle, 0);
  starpu_data_unregister(handle);
  starpu_shutdown();
  return value == 42 ? 0 : 1;
}
