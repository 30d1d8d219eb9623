// The rarer keywords of an argument list, and the way from there to a starpu_task.
#include <cstring>
#include <utility>

#include "base/memory.hpp"
#include "tasks/codelet.hpp"
#include "tasks/draft.hpp"
#include "tasks/job.hpp"
#include "tasks/packing.hpp"

namespace plait::starpu {
namespace {

using Callback = void (*)(void*);

/// Returns false if the keyword is none about callbacks.
bool read_callback(int keyword, va_list& list, starpu_task& task) {
  switch (keyword) {
    case STARPU_CALLBACK:
      task.callback_func = va_arg(list, Callback);
      return true;
    case STARPU_CALLBACK_WITH_ARG:
    case STARPU_CALLBACK_WITH_ARG_NFREE:
      task.callback_func = va_arg(list, Callback);
      [[fallthrough]];
    case STARPU_CALLBACK_ARG:
    case STARPU_CALLBACK_ARG_NFREE:
      task.callback_arg = va_arg(list, void*);
      task.callback_arg_free =
          keyword == STARPU_CALLBACK_WITH_ARG || keyword == STARPU_CALLBACK_ARG;
      return true;
    case STARPU_EPILOGUE_CALLBACK:
      task.epilogue_callback_func = va_arg(list, Callback);
      return true;
    case STARPU_EPILOGUE_CALLBACK_ARG:
      task.epilogue_callback_arg = va_arg(list, void*);
      task.epilogue_callback_arg_free = 1;
      return true;
    case STARPU_PROLOGUE_CALLBACK:
      task.prologue_callback_func = va_arg(list, Callback);
      return true;
    case STARPU_PROLOGUE_CALLBACK_ARG:
    case STARPU_PROLOGUE_CALLBACK_ARG_NFREE:
      task.prologue_callback_arg = va_arg(list, void*);
      task.prologue_callback_arg_free = keyword == STARPU_PROLOGUE_CALLBACK_ARG;
      return true;
    case STARPU_PROLOGUE_CALLBACK_POP:
      task.prologue_callback_pop_func = va_arg(list, Callback);
      return true;
    case STARPU_PROLOGUE_CALLBACK_POP_ARG:
    case STARPU_PROLOGUE_CALLBACK_POP_ARG_NFREE:
      task.prologue_callback_pop_arg = va_arg(list, void*);
      task.prologue_callback_pop_arg_free = keyword == STARPU_PROLOGUE_CALLBACK_POP_ARG;
      return true;
    default:
      return false;
  }
}

/// Returns false if the keyword is none that sets a field of the task.
bool read_field(int keyword, va_list& list, starpu_task& task) {
  switch (keyword) {
    case STARPU_EXECUTE_WHERE:
      task.where = static_cast<std::int32_t>(va_arg(list, unsigned long long));
      return true;
    case STARPU_WORKER_ORDER:
      task.workerorder = va_arg(list, unsigned);
      return true;
    case STARPU_TASK_WORKERIDS:
      task.workerids_len = va_arg(list, unsigned);
      task.workerids = va_arg(list, std::uint32_t*);
      return true;
    case STARPU_SCHED_CTX:
      task.sched_ctx = va_arg(list, unsigned);
      return true;
    case STARPU_HYPERVISOR_TAG:
      task.hypervisor_tag = va_arg(list, int);
      return true;
    case STARPU_POSSIBLY_PARALLEL:
      task.possibly_parallel = va_arg(list, unsigned);
      return true;
    case STARPU_TASK_COLOR:
      task.color = va_arg(list, unsigned);
      return true;
    case STARPU_TASK_SYNCHRONOUS:
      task.synchronous = va_arg(list, int) != 0;
      return true;
    case STARPU_SEQUENTIAL_CONSISTENCY:
      task.sequential_consistency = va_arg(list, unsigned) != 0;
      return true;
    case STARPU_HANDLES_SEQUENTIAL_CONSISTENCY:
      task.handles_sequential_consistency = va_arg(list, unsigned char*);
      return true;
    case STARPU_TASK_END_DEP:
      starpu_task_end_dep_add(&task, va_arg(list, int));
      return true;
    case STARPU_TASK_PROFILING_INFO:
      task.profiling_info = va_arg(list, starpu_profiling_task_info*);
      return true;
    case STARPU_TASK_NO_SUBMITORDER:
      task.no_submitorder = va_arg(list, unsigned) != 0;
      return true;
    case STARPU_TASK_SCHED_DATA:
      task.sched_data = va_arg(list, void*);
      return true;
    case STARPU_TRANSACTION:
      task.transaction = va_arg(list, starpu_transaction*);
      return true;
    case STARPU_TASK_FILE:
      task.file = va_arg(list, const char*);
      return true;
    case STARPU_TASK_LINE:
      task.line = va_arg(list, int);
      return true;
    default:
      return read_callback(keyword, list, task);
  }
}

std::span<starpu_task*> read_tasks(va_list& list) {
  const unsigned count = va_arg(list, unsigned);
  return {va_arg(list, starpu_task**), count};
}

}  // namespace

starpu_task& Draft::task() {
  if (task_ == nullptr) task_ = starpu_task_create();
  return *task_;
}

void Draft::read_defaults(const starpu_task& task) {
  priority = task.priority;
  closure_.name = task.name;
  closure_.flops = task.flops;
  closure_.label = task.tag_id;
}

void FullClosure::pack_into(char* room) const {
  std::memcpy(room, values, packed_bytes);
  room += packed_bytes;
  for (const auto [data, size] : further.all()) {
    put_value(room, data, size);
    room += sizeof size + size;
  }
}

void Draft::add_array(starpu_data_handle_t* handles, int count) {
  const starpu_codelet* const cl = closure_.cl;
  if (cl == nullptr || leaves_modes_open(*cl))
    misuse(call_, "STARPU_DATA_ARRAY needs a codelet that has the modes");
  for (auto* const handle : std::span(handles, count)) {
    const std::size_t index = accesses().size();
    // One too many is refused once all have been counted.
    accesses_.push({handle, index < static_cast<std::size_t>(cl->nbuffers)
                                ? STARPU_CODELET_GET_MODE(cl, index)
                                : STARPU_R});
  }
}

void Draft::read_rare(int keyword, va_list& list) {
  switch (keyword) {
    case STARPU_NONE:
      static_cast<void>(va_arg(list, starpu_data_handle_t));
      return;
    case STARPU_DATA_ARRAY: {
      auto* const handles = va_arg(list, starpu_data_handle_t*);
      return add_array(handles, va_arg(list, int));
    }
    case STARPU_DATA_MODE_ARRAY: {
      const auto* const given = va_arg(list, starpu_data_descr*);
      for (const starpu_data_descr& access : std::span(given, va_arg(list, int)))
        if (access.mode != STARPU_NONE) accesses_.push(access);
      return;
    }
    case STARPU_FLOPS:
      closure_.flops = va_arg(list, double);
      return;
    case STARPU_TAG:
      task().use_tag = 1;
      [[fallthrough]];
    case STARPU_TAG_ONLY:
      closure_.label = va_arg(list, starpu_tag_t);
      return;
    case STARPU_EXECUTE_ON_WORKER:
      if (const int worker = va_arg(list, int); worker != -1) {
        task().workerid = static_cast<unsigned>(worker);
        task().execute_on_a_specific_worker = 1;
      }
      return;
    case STARPU_TASK_DEPS_ARRAY:
    case STARPU_TASK_END_DEPS_ARRAY: {
      auto& tasks = keyword == STARPU_TASK_DEPS_ARRAY ? after_ : ends_after_;
      if (!tasks.empty()) misuse(call_, "it takes one array of each kind of dependency");
      task();
      tasks = read_tasks(list);
      return;
    }
    case STARPU_EXECUTE_ON_NODE:
      node = va_arg(list, int);
      return;
    case STARPU_EXECUTE_ON_DATA:
      node_of = va_arg(list, starpu_data_handle_t);
      return;
    case STARPU_NODE_SELECTION_POLICY:
      node_policy = va_arg(list, int);
      return;
    default:
      if (!read_field(keyword, list, task())) refuse_keyword(call_, keyword);
  }
}

void Draft::refuse_count() {
  misuse(call_, describe(closure_.cl) + " takes " +
                    std::to_string(closure_.cl != nullptr ? closure_.cl->nbuffers : 0) +
                    " handles, but the call gives " + std::to_string(accesses().size()));
}

starpu_task* Draft::build() {
  check_count();
  if (value_count_ != 0 && closure_.argument != nullptr) {
    warn(call_, "a task cannot have both STARPU_VALUE and STARPU_CL_ARGS");
    return nullptr;
  }
  starpu_task& made = task();
  made.cl = closure_.cl;
  made.priority = priority;
  made.name = closure_.name;
  made.flops = closure_.flops;
  made.tag_id = closure_.label;
  int allocated = 0;
  made.nbuffers = 0;
  starpu_task_insert_data_process_mode_array_arg(made.cl, &made, &allocated, &made.nbuffers,
                                                 static_cast<int>(accesses().size()),
                                                 accesses().data());
  if (value_count_ != 0) {
    made.cl_arg = allocate<char>(value_bytes_);
    closure_.pack_into(static_cast<char*>(made.cl_arg));
    std::memcpy(made.cl_arg, &value_count_, sizeof value_count_);
    made.cl_arg_size = value_bytes_;
    made.cl_arg_free = 1;
  } else if (closure_.argument != nullptr) {
    made.cl_arg = closure_.argument;
    made.cl_arg_size = closure_.argument_size;
    made.cl_arg_free = closure_.frees_argument;
  }
  starpu_task_declare_deps_array(&made, static_cast<unsigned>(after_.size()), after_.data());
  if (!ends_after_.empty())
    starpu_task_declare_end_deps_array(&made, static_cast<unsigned>(ends_after_.size()),
                                       ends_after_.data());
  return std::exchange(task_, nullptr);
}

int Draft::submit_task() {
  starpu_task* const made = build();
  if (made == nullptr) return -EINVAL;
  const int error = starpu::submit(call_, *made, true, origin);
  if (error != 0) {
    warn(call_, "no worker can run " + describe(made->cl));
    destroy(*made);
  }
  return error;
}

void Draft::drop() {
  if (!owns_task_) return;
  starpu_task_clean(task_);
  std::free(task_);
}

}  // namespace plait::starpu

using namespace plait::starpu;

starpu_task* starpu_task_build(starpu_codelet* cl, ...) {
  va_list list;
  va_start(list, cl);
  Draft draft(__func__, cl, list);
  va_end(list);
  return draft.build();
}

int starpu_task_set(starpu_task* task, starpu_codelet* cl, ...) {
  va_list list;
  va_start(list, cl);
  Draft draft(__func__, cl, list, task);
  va_end(list);
  return draft.build() != nullptr ? 0 : -EINVAL;
}
