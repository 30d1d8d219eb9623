// Giving a starpu_task its handles one by one.
#include "tasks/handles.hpp"

#include <span>

#include "base/memory.hpp"
#include "tasks/codelet.hpp"

namespace plait::starpu {
namespace {

template <class T>
void grow(T*& many, const T* few, int used, int room) {
  const bool is_new = many == nullptr;
  many = reallocate(many, static_cast<std::size_t>(room));
  if (is_new) std::copy_n(few, std::min(used, STARPU_NMAXBUFS), many);
}

void append(const char* call, starpu_codelet* cl, starpu_task* task, int* allocated, int* count,
            starpu_data_handle_t handle) {
  if (cl == nullptr) misuse(call, "a task without a codelet can have no handles");
  if (cl->nbuffers >= 0 && *count >= cl->nbuffers)
    misuse(call, describe(cl) + " takes only " + std::to_string(cl->nbuffers) + " handles");
  starpu_task_insert_data_make_room(cl, task, allocated, *count, 1);
  STARPU_TASK_SET_HANDLE(task, handle, (*count)++);
}

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_task_insert_data_make_room(starpu_codelet* cl, starpu_task* task,
                                       int* allocated_buffers, int current_buffer, int room) {
  const int needed = current_buffer + room;
  if (needed <= std::max(STARPU_NMAXBUFS, *allocated_buffers)) return;
  *allocated_buffers = 2 * needed;
  grow(task->dyn_handles, task->handles, current_buffer, *allocated_buffers);
  if (leaves_modes_open(*cl))
    grow(task->dyn_modes, task->modes, current_buffer, *allocated_buffers);
}

void starpu_task_insert_data_process_arg(starpu_codelet* cl, starpu_task* task,
                                         int* allocated_buffers, int* current_buffer, int arg_type,
                                         starpu_data_handle_t handle) {
  append("starpu_task_insert", cl, task, allocated_buffers, current_buffer, handle);
  const int index = *current_buffer - 1;
  const int mode = local_mode(arg_type);
  if (task->dyn_modes == nullptr && !leaves_modes_open(*cl))
    agree_on_mode("starpu_task_insert", *cl, index, mode);
  else
    (task->dyn_modes != nullptr ? task->dyn_modes : task->modes)[index] =
        static_cast<starpu_data_access_mode>(mode);
}

void starpu_task_insert_data_process_array_arg(starpu_codelet* cl, starpu_task* task,
                                               int* allocated_buffers, int* current_buffer,
                                               int nb_handles, starpu_data_handle_t* handles) {
  for (auto* const handle : std::span(handles, nb_handles))
    append(__func__, cl, task, allocated_buffers, current_buffer, handle);
}

void starpu_task_insert_data_process_mode_array_arg(starpu_codelet* cl, starpu_task* task,
                                                    int* allocated_buffers, int* current_buffer,
                                                    int nb_descrs, starpu_data_descr* descrs) {
  for (const auto [handle, mode] : std::span(descrs, nb_descrs))
    starpu_task_insert_data_process_arg(cl, task, allocated_buffers, current_buffer, mode, handle);
}
