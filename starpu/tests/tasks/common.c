#include "common.h"

#include <unistd.h>

static char events[4096];
static atomic_int event_count;

void note(char event) { events[event_count++] = event; }
const char* notes(void) { return events; }
void note_in_callback(void* event) { note((char)(uintptr_t)event); }

static void note_in_kernel(void** buffers, void* event) {
  (void)buffers;
  note_in_callback(event);
}
struct starpu_codelet noting = {.cpu_funcs = {note_in_kernel}, .name = "noting"};

struct starpu_task* noting_task(char event) {
  struct starpu_task* task = starpu_task_create();
  task->cl = &noting;
  task->cl_arg = EVENT(event);
  return task;
}

static void add_one(void** buffers, void* argument) {
  (void)argument;
  ++INT_IN(buffers[0]);
}
struct starpu_codelet increment = {
    .cpu_funcs = {add_one}, .nbuffers = 1, .modes = {STARPU_RW}, .name = "increment"};

starpu_data_handle_t int_handle(int* value) {
  starpu_data_handle_t handle;
  starpu_variable_data_register(&handle, STARPU_MAIN_RAM, (uintptr_t)value, sizeof *value);
  return handle;
}

void await_at_least(atomic_int* counter, int value) {
  for (int naps = 0; *counter < value; ++naps) {
    CHECK(naps < 1000000);
    usleep(100);
  }
}

void linger(void) { usleep(20000); }
