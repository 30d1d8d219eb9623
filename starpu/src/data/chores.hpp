// Work that the adapter does in main memory, in its turn among the tasks on a handle.
#pragma once

#include <functional>
#include <utility>

#include <plait/detail/closure.hpp>

#include "data/datum.hpp"
#include "runtime/batch.hpp"
#include "runtime/partitions.hpp"

namespace plait::starpu {

/// Unlike a task, it may read data that has no value.
inline Task add_chore(detail::Batch& batch, Datum& data, Mode mode, std::function<void()> work) {
  using Work = std::function<void()>;
  static constexpr detail::TaskType type =
      detail::task_type_of<Work>([](void* closure, void* const* /*views*/) {
        guarded("a handle", *static_cast<Work*>(closure));
      });
  const detail::Use use{data.node, mode};
  make_usable(batch, *data.node, mode == Mode::read ? detail::Level::read : detail::Level::write);
  const detail::TaskNode& task =
      batch.add({.type = &type, .closure = &work, .uses = {&use, 1}, .flags = detail::internal});
  return {task.ref().bits(), batch.core().id};
}

}  // namespace plait::starpu
