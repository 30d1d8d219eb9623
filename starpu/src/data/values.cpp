#include "data/values.hpp"

#include "base/state.hpp"
#include "data/chores.hpp"
#include "data/reduction.hpp"
#include "runtime/submit.hpp"

namespace plait::starpu {
namespace {

using detail::Node;
using detail::Value;

/// Makes the core take the node as written, after running the init codelet if that is wanted.
/// Returns false if the codelet is not one for the CPU, and has done nothing then.
bool fill(detail::Batch& batch, Datum& data, bool wanted) {
  if (wanted && data.reducer && data.reducer->init != nullptr) {
    if (!data.reducer->starts_on_host()) return false;
    add_chore(batch, data, Mode::write,
              [&data, reducer = data.reducer] { reducer->start(data.node); });
  } else {
    make_usable(batch, *data.node, detail::Level::write);
    data.node->value = Value::full;
  }
  return true;
}

/// StarPU lets a task read a whole of which only some parts were written.
void fill_gaps(detail::Batch& batch, Node& node, bool wanted) {
  const Value value = value_of(node);
  if (value == Value::full) return;
  if (value == Value::none && fill(batch, datum_of(&node), wanted)) return;
  // Filling a part closes the other cuts, so the list of open ones changes meanwhile.
  for (const auto& partition : node.cuts.all())
    if (partition->level() != detail::Level::none)
      for (const auto& part : partition->parts) fill_gaps(batch, *part, wanted);
  node.value = Value::full;
}

void mark_below(Node& node) {
  datum_of(&node).set(maybe_blank);
  for (const auto& partition : node.cuts.all())
    for (const auto& part : partition->parts) mark_below(*part);
}

/// Marks all that shares memory with the node.
void mark_relatives(Node& node) {
  mark_below(node);
  for (Node* part = &node; part->parent() != nullptr; part = part->parent()) {
    datum_of(part->parent()).set(maybe_blank);
    for (const auto& cut : part->parent()->cuts.all())
      if (cut.get() != part->partition)
        for (const auto& other : cut->parts) mark_below(*other);
  }
}

void discard(const char* call, starpu_data_handle_t handle, bool frees, bool waits) {
  Datum& data = datum(call, handle);
  if (waits) require_may_block(call);
  if (data.has(partitioned)) misuse(call, describe(data) + " is partitioned");
  note_write(call, data);
  frees = frees && data.plan_to_free();
  guarded(call, [&] {
    detail::Core& core = state(call).core;
    if (waits) core.waits.finish(*data.node, Mode::write);
    {
      detail::Batch batch(core);
      if (frees)
        add_chore(batch, data, Mode::write, [&data] { data.free_memory(); });
      else
        discard_value(batch, *data.node);
      data.node->value = Value::none;
      mark_relatives(*data.node);
    }
    if (waits) core.waits.finish(*data.node, Mode::update);
  });
}

std::mutex twins;

/// The caller has `twins`.
void unlink_twin(Datum& data) {
  if (data.twin == nullptr) return;
  (data.has(read_only) ? *data.twin : data).set(duplicated, false);
  std::exchange(data.twin, nullptr)->twin = nullptr;
}

}  // namespace

void provide_value(const char* call, Datum& data, Mode mode, bool reads, bool strict) {
  Node& node = *data.node;
  const bool has_init = data.reducer && data.reducer->init != nullptr;
  bool filled = true;
  {
    detail::Batch batch(*node.core);
    const Value value = value_of(node);
    if (value == Value::none && reads && strict && !has_init)
      misuse(call, "it reads " + detail::describe(node) +
                       ", which has no value: it was never written, or was invalidated");
    if (value == Value::partial && mode != Mode::write)
      fill_gaps(batch, node, true);
    else if (value == Value::none && mode != Mode::reduce)
      filled = fill(batch, data, reads);
    if (filled) data.set(maybe_blank, false);
    update_quick_modes(node);
  }
  if (filled) return;

  starpu_task* const task = starpu_task_create();
  task->cl = data.reducer->init;
  task->cl_arg = data.reducer->init_argument;
  task->handles[0] = &data;
  if (starpu_task_submit(task) != 0)
    misuse(call, "no worker can run the init codelet of " + describe(data));
}

bool has_value(Datum& data) {
  if (!data.has(maybe_blank)) return true;
  const std::lock_guard lock(data.node->core->submit_lock);
  return value_of(*data.node) != Value::none;
}

void note_write(const char* call, Datum& data) {
  if (data.has(read_only)) misuse(call, "it writes to a handle from starpu_data_dup_ro");
  for (Datum* above = &data; above != nullptr; above = above->parent) {
    above->set(pristine, false);
    part_from_twin(*above);
  }
}

void part_from_twin(Datum& data) {
  if (!data.has(duplicated | read_only)) return;
  const std::lock_guard lock(twins);
  unlink_twin(data);
}

bool drop_alias(Datum& data) {
  if (!data.has(read_only)) return false;
  const std::lock_guard lock(twins);
  if (data.aliases == 0) {
    // Once the lock is gone, starpu_data_dup_ro must not find what is about to be freed.
    unlink_twin(data);
    return false;
  }
  --data.aliases;
  return true;
}

}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_data_deinitialize(starpu_data_handle_t handle) {
  discard(__func__, handle, false, true);
}
void starpu_data_deinitialize_submit(starpu_data_handle_t handle) {
  discard(__func__, handle, false, false);
}
void starpu_data_invalidate(starpu_data_handle_t handle) { discard(__func__, handle, true, true); }
void starpu_data_invalidate_submit(starpu_data_handle_t handle) {
  discard(__func__, handle, true, false);
}

int starpu_data_dup_ro(starpu_data_handle_t* dst_handle, starpu_data_handle_t src_handle,
                       int asynchronous) {
  Datum& source = datum(__func__, src_handle);
  {
    const std::lock_guard lock(twins);
    if (Datum* same = source.has(read_only) ? &source : source.twin) {
      ++same->aliases;
      *dst_handle = same;
      return 0;
    }
  }
  starpu_data_register_same(dst_handle, src_handle);
  const int result = starpu_data_cpy(*dst_handle, src_handle, asynchronous, nullptr, nullptr);
  Datum& copy = datum(__func__, *dst_handle);
  const std::lock_guard lock(twins);
  copy.set(read_only);
  // A write to a part or to a whole would not come by here.
  if (source.twin != nullptr || source.parent != nullptr || !source.plans.empty()) return result;
  copy.twin = &source;
  source.twin = &copy;
  source.set(duplicated);
  return result;
}
