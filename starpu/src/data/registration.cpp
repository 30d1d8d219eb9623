// The start and the end of a handle.
#include <atomic>

#include "base/state.hpp"
#include "data/chores.hpp"
#include "data/dense.hpp"
#include "data/layout.hpp"
#include "data/multiformat.hpp"
#include "data/residence.hpp"
#include "data/values.hpp"
#include "runtime/handles.hpp"

namespace plait::starpu {
namespace {

std::atomic<bool> consistent_by_default{true};
std::atomic<int> next_interface{STARPU_MAX_INTERFACE_ID};

enum class Ending { write_back, wait, later };

void unregister(const char* call, starpu_data_handle_t handle, Ending ending) {
  Datum& data = datum(call, handle);
  detail::Core& core = state(call).core;
  if (ending != Ending::later) require_may_block(call);
  if (data.parent != nullptr) misuse(call, describe(data) + " ends with its partition");
  if (drop_alias(data)) return;
  announce_end(call, data);

  guarded(call, [&] {
    const detail::Handle last(data.node);
    if (ending == Ending::later) {
      if (data.home != STARPU_MAIN_RAM || !data.reducer) return;
      detail::Batch batch(core);
      return batch.merge_reduction(*data.node);
    }
    if (ending == Ending::wait || data.home < 0) {
      core.waits.finish(*data.node, Mode::write);
    } else {
      bring_to_host(call, data);
      if (data.home > STARPU_MAIN_RAM && !data.has(pristine) && data.has_memory() &&
          has_value(data))
        data.transfer(STARPU_MAIN_RAM, data.home);
    }
    // The node may go later, but the program may now free what the interface refers to.
    data.end();
  });
}

}  // namespace

void finish_enrolling(Datum& data) {
  data.enrolled = true;
  const std::size_t bytes = !data.has(boxed)                ? Shape(data.node).allocsize
                            : data.ops->get_size != nullptr ? starpu_data_get_alloc_size(&data)
                                                            : 0;
  data.node->size.store(bytes, std::memory_order_relaxed);
}

void register_data(const char* call, starpu_data_handle_t* handle, int home, void* interface,
                   starpu_data_interface_ops* ops) {
  detail::Core& core = state(call).core;
  if (handle == nullptr) misuse(call, "it needs a place for the handle");
  if (ops == nullptr || ops->register_data_handle == nullptr)
    misuse(call, "the interface has no register_data_handle");
  if (home != -1) memory_node(call, home);
  starpu_data_register_ops(ops);

  guarded(call, [&] {
    auto made = std::make_unique<Datum>(*ops, home, nullptr);
    Datum& data = *made;
    // The handle keeps this one reference until it is unregistered.
    data.node = detail::adopt_unchecked(core, layout, empty_view(data).data(), home >= 0).detach();
    data.node->keepsake = std::move(made);
    if (home < 0) data.set(maybe_blank);
    if (!consistent_by_default.load(std::memory_order_relaxed)) data.set(loose);
    ops->register_data_handle(&data, home, interface);
    finish_enrolling(data);
    if (home != STARPU_MAIN_RAM && data.node->bytes() >= detail::Spill::least_bytes) {
      data.swap = swap_space();
      data.node->spill = data.swap.get();
      if (data.swap) data.node->quick_modes = 0;
    }
    *handle = &data;
  });
}

void announce_end(const char* call, Datum& data) {
  if (data.has(partitioned)) misuse(call, describe(data) + " is still partitioned");
  if (!data.plans.empty())
    misuse(call, describe(data) + " still has a plan, which starpu_data_partition_clean ends");
  if (data.on_unregister != nullptr) data.on_unregister(&data);
  part_from_twin(data);
  mark_as_ending(data);
  // Its memory may be freed before its node.
  if (detail::Core& core = *data.node->core; core.checker) {
    const std::lock_guard lock(core.submit_lock);
    core.checker->forget(*data.node);
  }
}

void bring_to_host(const char* call, Datum& data) {
  submit_conversion(data);
  state(call).core.waits.finish(*data.node, Mode::update);
}

}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_data_register(starpu_data_handle_t* handle, int home_node, void* data_interface,
                          starpu_data_interface_ops* ops) {
  register_data(__func__, handle, home_node, data_interface, ops);
}

void starpu_data_register_same(starpu_data_handle_t* handledst, starpu_data_handle_t handlesrc) {
  Datum& source = datum(__func__, handlesrc);
  InterfaceBytes interface;
  {
    const auto lock = source.lock_if_unbacked();
    interface = source.clone(source.interface_on(STARPU_MAIN_RAM));
  }
  register_data(__func__, handledst, -1, interface.data(), source.ops);
}

int starpu_data_interface_get_next_id() { return next_interface++; }

void starpu_data_register_ops(starpu_data_interface_ops* ops) {
  if (ops->interfaceid == STARPU_UNKNOWN_INTERFACE_ID)
    ops->interfaceid = static_cast<starpu_data_interface_id>(starpu_data_interface_get_next_id());
}

void starpu_data_ptr_register(starpu_data_handle_t handle, unsigned node) {
  datum(__func__, handle).lend(__func__, node);
}

void starpu_data_unregister(starpu_data_handle_t handle) {
  unregister(__func__, handle, Ending::write_back);
}
void starpu_data_unregister_no_coherency(starpu_data_handle_t handle) {
  unregister(__func__, handle, Ending::wait);
}
void starpu_data_unregister_submit(starpu_data_handle_t handle) {
  unregister(__func__, handle, Ending::later);
}

void starpu_data_set_default_sequential_consistency_flag(unsigned flag) {
  consistent_by_default = flag != 0;
}
unsigned starpu_data_get_default_sequential_consistency_flag() {
  return consistent_by_default ? 1 : 0;
}
