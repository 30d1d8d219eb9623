// Copying one handle to another, as a task.
#include <array>

#include "base/state.hpp"
#include "data/copying.hpp"
#include "data/datum.hpp"

using namespace plait::starpu;

namespace {

void copy(void** buffers, void* /*argument*/) {
  const char* const call = "starpu_data_cpy";
  starpu_data_handle_t* const handles = starpu_task_get_current()->handles;
  const unsigned node = starpu_worker_get_local_memory_node();
  if (guarded(call, [&] {
        return copy_interface(*handles[0]->ops, {buffers[1], node}, {buffers[0], node}, true);
      }))
    return;
  void* packed = nullptr;
  starpu_ssize_t bytes = 0;
  starpu_data_pack_node(handles[1], node, &packed, &bytes);
  starpu_data_unpack_node(handles[0], node, packed, bytes);
}

starpu_codelet codelet(bool anywhere) {
  starpu_codelet made;
  starpu_codelet_init(&made);
  made.cpu_funcs[0] = copy;
  if (anywhere) made.cuda_funcs[0] = made.opencl_funcs[0] = copy;
  made.cuda_flags[0] = STARPU_CUDA_ASYNC;
  made.opencl_flags[0] = STARPU_OPENCL_ASYNC;
  made.nbuffers = 2;
  made.modes[0] = STARPU_W;
  made.modes[1] = STARPU_R;
  made.name = "data_cpy";
  return made;
}

}  // namespace

int starpu_data_cpy_priority(starpu_data_handle_t dst_handle, starpu_data_handle_t src_handle,
                             int asynchronous, void (*callback_func)(void*), void* callback_arg,
                             int priority) {
  const char* const call = "starpu_data_cpy";
  static std::array codelets{codelet(false), codelet(true)};
  const starpu_data_interface_ops& ops = *datum(call, dst_handle).ops;
  if (ops.interfaceid != datum(call, src_handle).ops->interfaceid)
    misuse(call, "the two handles have different interfaces");
  if (asynchronous == 0) require_may_block(call);

  starpu_task* const task = starpu_task_create();
  task->cl = &codelets[any_to_any_of(ops) != nullptr ? 1 : 0];
  task->handles[0] = dst_handle;
  task->handles[1] = src_handle;
  task->callback_func = callback_func;
  task->callback_arg = callback_arg;
  task->priority = priority;
  task->synchronous = asynchronous == 0;
  if (starpu_task_submit(task) != 0) misuse(call, "no worker can copy this interface");
  return 0;
}

int starpu_data_cpy(starpu_data_handle_t dst_handle, starpu_data_handle_t src_handle,
                    int asynchronous, void (*callback_func)(void*), void* callback_arg) {
  return starpu_data_cpy_priority(dst_handle, src_handle, asynchronous, callback_func, callback_arg,
                                  0);
}
