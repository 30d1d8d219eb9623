// The way of an access that is not plain.
#include "data/access.hpp"

#include <vector>

#include "data/layout.hpp"
#include "data/reduction.hpp"
#include "data/residence.hpp"
#include "data/uses.hpp"
#include "data/values.hpp"
#include "runtime/core.hpp"

namespace plait::starpu {
namespace {

// They are counted, since a callback of the task may unregister them.
thread_local std::vector<detail::Handle> to_write_through;

Mode mode_for(const char* call, Datum& data, int mode) {
  if ((mode & STARPU_SCRATCH) != 0) return Mode::scratch;
  if ((mode & (STARPU_REDUX | STARPU_MPI_REDUX)) != 0) {
    if (!data.reducer || data.reducer->redux == nullptr || data.reducer->init == nullptr)
      misuse(call, "it reduces into " + describe(data) +
                       ", which needs starpu_data_set_reduction_methods first");
    // Contributing straight to the data, one task at a time, comes to the same.
    const bool is_private = (mode & STARPU_REDUX) != 0 && data.reducer->works_on_host() &&
                            !is_staged(data) && data.ops->is_multiformat == 0;
    return is_private ? Mode::reduce : Mode::commute;
  }
  if ((mode & STARPU_RW) == 0)
    misuse(call, "an access has the mode " + std::to_string(mode) + ", which is none of StarPU's");
  if ((mode & STARPU_W) != 0 && (mode & STARPU_COMMUTE) != 0) return Mode::commute;
  return static_cast<Mode>((mode & STARPU_RW) - 1);
}

}  // namespace

detail::Use prepare_use(const char* call, Datum& data, int mode, bool ordered) {
  if (data.has(partitioned))
    misuse(call, describe(data) + " is partitioned; use its parts, or unpartition it first");
  const Mode core_mode = mode_for(call, data, mode);
  if (core_mode == Mode::scratch) return {data.node, core_mode};

  ordered = (ordered && !data.has(loose)) || core_mode == Mode::reduce;
  if (data.has(pristine) && core_mode != Mode::write) data.reads_home = true;
  if (detail::changes_value(core_mode)) note_write(call, data);
  if (data.has(maybe_blank))
    provide_value(call, data, core_mode, (mode & (STARPU_R | STARPU_REDUX | STARPU_MPI_REDUX)) != 0,
                  ordered);
  return {data.node, ordered ? core_mode : detail::out_of_turn(core_mode)};
}

detail::Use use_with_care(const char* call, starpu_data_handle_t handle, int mode, bool ordered,
                          bool& care) {
  Datum& data = datum(call, handle);
  detail::Use use = guarded(call, [&] { return prepare_use(call, data, mode, ordered); });
  // A worker would take longer to fetch the handle than this takes to allocate.
  if (!data.has_memory() && data.node->bytes() <= 1024 && first_device_node() == 0 &&
      !data.reducer && !detail::is_private(detail::plain(use.mode)) && data.is_plain())
    guarded(call, [&] { data.back(); });
  // Out of turn, it may run after a task that frees the memory and is yet to be submitted.
  care = care || detail::is_out_of_turn(use.mode) || data.has(boxed | mirrored | -unbacked);
  const Mode plain = detail::plain(use.mode);
  if (data.has(mirrored) && plain != Mode::read && !detail::is_private(plain))
    to_write_through.push_back(detail::share(*data.node));
  if (!data.has(boxed) || detail::is_private(plain) || first_device_node() == 0) return use;

  // A conversion, and the copy back from a launch, change the data.
  const bool staged = is_staged(data);
  if (data.ops->is_multiformat != 0) data.set(unconverted);
  if ((staged || data.ops->is_multiformat != 0) && plain != Mode::commute)
    use.mode = detail::is_out_of_turn(use.mode) ? detail::out_of_turn(Mode::update) : Mode::update;
  if (staged) use.mode = detail::kept_on_host(use.mode);
  return use;
}

detail::Use in_main_memory(detail::Use use, bool& care) {
  if (first_device_node() == 0 || detail::is_private(detail::plain(use.mode))) return use;
  if (is_staged(datum_of(use.node)))
    misuse("starpu_task_submit", "specific nodes need an interface with an any_to_any method");
  care = true;
  return {use.node, detail::kept_on_host(use.mode)};
}

void follow_up() {
  if (to_write_through.empty()) return;
  for (const detail::Handle& handle : std::exchange(to_write_through, {}))
    write_through(datum_of(handle.node()));
}

}  // namespace plait::starpu
