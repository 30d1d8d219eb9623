// The common keywords of an argument list, and the quick way from there into the core.
#include <utility>

#include "contexts/context.hpp"
#include "models/observe.hpp"
#include "tasks/draft.hpp"
#include "tasks/enter.hpp"
#include "tasks/handles.hpp"
#include "tasks/packing.hpp"
#include "tasks/route.hpp"
#include "tasks/waits.hpp"

namespace plait::starpu {

Draft::Draft(const char* call, starpu_codelet* cl, va_list& list, starpu_task* into)
    : call_(call), task_(into), owns_task_(into == nullptr) {
  constexpr int any_access = STARPU_RW | STARPU_SCRATCH | STARPU_REDUX | STARPU_MPI_REDUX;
  closure_.cl = cl;
  if (into != nullptr) read_defaults(*into);
  while (const int keyword = va_arg(list, int)) {
    if ((keyword & any_access) != 0 && static_cast<unsigned>(keyword) < STARPU_ACCESS_MODE_MAX) {
      accesses_.push(
          {va_arg(list, starpu_data_handle_t), static_cast<starpu_data_access_mode>(keyword)});
    } else if (keyword == STARPU_VALUE) {
      const void* const value = va_arg(list, void*);
      add_value(value, va_arg(list, std::size_t));
    } else if (keyword == STARPU_CL_ARGS_NFREE || keyword == STARPU_CL_ARGS) {
      closure_.argument = va_arg(list, void*);
      closure_.argument_size = va_arg(list, std::size_t);
      closure_.frees_argument = keyword == STARPU_CL_ARGS;
    } else if (keyword == STARPU_PRIORITY) {
      priority = va_arg(list, int);
    } else if (keyword == STARPU_NAME) {
      closure_.name = va_arg(list, const char*);
    } else {
      read_rare(keyword, list);
    }
  }
}

inline void Draft::add_value(const void* value, std::size_t size) {
  const std::size_t end = value_bytes_ + sizeof size + size;
  if (end <= sizeof closure_.values && size < end) [[likely]] {
    put_value(closure_.values + value_bytes_, value, size);
    closure_.packed_bytes = end;
  } else {
    if (size > PTRDIFF_MAX - value_bytes_) misuse(call_, "a value is larger than all memory");
    closure_.further.push({value, size});
  }
  value_bytes_ = end;
  ++value_count_;
}

inline bool Draft::needs_task() const {
  const starpu_codelet* const cl = closure_.cl;
  return task_ != nullptr || cl == nullptr || cl->can_execute != nullptr ||
         cl->type != STARPU_SEQ || cl->specific_nodes != 0 || cl->callback_func != nullptr ||
         value_bytes_ > value_rooms.back() || (value_count_ != 0 && closure_.argument != nullptr) ||
         counts_runs || !is_in_whole_first_context() || is_observed(cl);
}

int Draft::submit() {
  state(call_);
  if (needs_task()) [[unlikely]]
    return submit_task();
  starpu_codelet& cl = *closure_.cl;
  complete(cl);
  const unsigned where = implemented_in(cl, cl.where & existing_kinds);
  if (where == 0) [[unlikely]]
    return submit_task();
  check_count();
  respect_limit();

  const std::span<const starpu_data_descr> given = accesses();
  const bool has_modes = !leaves_modes_open(cl);
  SmallList<detail::Use> uses;
  try {
    for (std::size_t i = 0; i < given.size(); ++i) {
      const int mode = local_mode(given[i].mode);
      if (has_modes) agree_on_mode(call_, cl, i, mode);
      uses.push(use_of(call_, given[i].handle, mode | plan_mode(cl), true, closure_.needs_care));
    }
  } catch (const std::exception& error) {
    refuse(call_, &cl, error);
  }
  closure_.buffer_count = static_cast<std::uint32_t>(given.size());
  if (value_count_ != 0) {
    std::memcpy(closure_.values, &value_count_, sizeof value_count_);
    closure_.has_values = true;
    closure_.argument_size = value_bytes_;
  }

  if (priority == 0) {
    enter(call_, closure_, where, uses.all(), nullptr, origin);
  } else {
    const TaskOptions options{.priority = priority};
    enter(call_, closure_, where, uses.all(), &options, origin);
  }
  return 0;
}

}  // namespace plait::starpu

using namespace plait::starpu;

int starpu_task_insert(starpu_codelet* cl, ...) {
  va_list list;
  va_start(list, cl);
  Draft draft(__func__, cl, list);
  va_end(list);
  return draft.submit();
}

int plait_starpu_insert_at(const char* file, int line, starpu_codelet* cl, ...) {
  va_list list;
  va_start(list, cl);
  Draft draft("starpu_task_insert", cl, list);
  va_end(list);
  draft.origin = origin_at(file, line);
  return draft.submit();
}

[[gnu::alias("starpu_task_insert")]] int starpu_insert_task(starpu_codelet* cl, ...);
