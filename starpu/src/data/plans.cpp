// Partitions that do not block. The core switches to whichever a task needs, so the calls that
// submit a switch only bring it forward.
#include <algorithm>

#include "base/state.hpp"
#include "data/chores.hpp"
#include "data/parts.hpp"
#include "data/residence.hpp"

using namespace plait;
using namespace plait::starpu;

namespace {

using detail::Level;

// A program does not say where it goes on, and StarPU leaves a value on the device that has it.
constexpr auto next_use = detail::Bound::for_device;

auto find_plan(const char* call, Datum& whole, unsigned count, starpu_data_handle_t* parts) {
  const auto found = std::find_if(whole.plans.begin(), whole.plans.end(), [&](const auto& plan) {
    return plan.size() == count && std::equal(plan.begin(), plan.end(), parts);
  });
  if (found == whole.plans.end())
    misuse(call, "these are not the parts that starpu_data_partition_plan made of this handle");
  return found;
}

void open(const char* call, starpu_data_handle_t handle, unsigned count,
          starpu_data_handle_t* parts, Level level) {
  find_plan(call, datum(call, handle), count, parts);
  detail::Batch batch(state(call).core);
  make_usable(batch, *parts[0]->node, level, next_use);
}

void gather(const char* call, starpu_data_handle_t handle, unsigned count,
            starpu_data_handle_t* parts, int node, Level level) {
  Datum& whole = datum(call, handle);
  find_plan(call, whole, count, parts);
  {
    detail::Batch batch(state(call).core);
    if (level == Level::write) close(batch, *parts[0]->node->partition, next_use);
    make_usable(batch, *whole.node, Level::read, next_use);
  }
  if (node > STARPU_MAIN_RAM) fetch(call, whole, node, false);
}

}  // namespace

void starpu_data_partition_plan(starpu_data_handle_t handle, starpu_data_filter* f,
                                starpu_data_handle_t* children) {
  const char* const call = __func__;
  Datum& whole = datum(call, handle);
  if (whole.has(partitioned)) misuse(call, describe(whole) + " is partitioned already");
  if (whole.has(loose)) misuse(call, "a plan needs a handle with sequential consistency");
  if (whole.ops->is_multiformat != 0) misuse(call, "multiformat data needs starpu_data_partition");
  const auto& plan =
      whole.plans.emplace_back(guarded(call, [&] { return make_parts(call, whole, f); }));
  std::copy(plan.begin(), plan.end(), children);
}

void starpu_data_partition_clean_node(starpu_data_handle_t handle, unsigned nparts,
                                      starpu_data_handle_t* children, int gathering_node) {
  const char* const call = "starpu_data_partition_clean";
  Datum& whole = datum(call, handle);
  whole.plans.erase(find_plan(call, whole, nparts, children));
  guarded(call, [&] { drop_parts(call, whole, {children, nparts}); });
  if (gathering_node > STARPU_MAIN_RAM) fetch(call, whole, gathering_node, false);
}

void starpu_data_partition_clean(starpu_data_handle_t handle, unsigned nparts,
                                 starpu_data_handle_t* children) {
  starpu_data_partition_clean_node(handle, nparts, children, STARPU_MAIN_RAM);
}

void starpu_data_partition_submit(starpu_data_handle_t handle, unsigned nparts,
                                  starpu_data_handle_t* children) {
  open(__func__, handle, nparts, children, Level::write);
}

void starpu_data_partition_submit_sequential_consistency(starpu_data_handle_t handle,
                                                         unsigned nparts,
                                                         starpu_data_handle_t* children,
                                                         int /*sequential_consistency*/) {
  starpu_data_partition_submit(handle, nparts, children);
}

void starpu_data_partition_readwrite_upgrade_submit(starpu_data_handle_t handle, unsigned nparts,
                                                    starpu_data_handle_t* children) {
  open(__func__, handle, nparts, children, Level::write);
}

void starpu_data_partition_readonly_submit(starpu_data_handle_t handle, unsigned nparts,
                                           starpu_data_handle_t* children) {
  open(__func__, handle, nparts, children, Level::read);
}

void starpu_data_partition_readonly_submit_sequential_consistency(starpu_data_handle_t handle,
                                                                  unsigned nparts,
                                                                  starpu_data_handle_t* children,
                                                                  int /*sequential_consistency*/) {
  starpu_data_partition_readonly_submit(handle, nparts, children);
}

void starpu_data_partition_readonly_downgrade_submit(starpu_data_handle_t handle, unsigned nparts,
                                                     starpu_data_handle_t* children) {
  gather(__func__, handle, nparts, children, -1, Level::read);
}

void starpu_data_unpartition_readonly_submit(starpu_data_handle_t handle, unsigned nparts,
                                             starpu_data_handle_t* children, int gathering_node) {
  gather(__func__, handle, nparts, children, gathering_node, Level::read);
}

void starpu_data_unpartition_submit(starpu_data_handle_t handle, unsigned nparts,
                                    starpu_data_handle_t* children, int gathering_node) {
  gather(__func__, handle, nparts, children, gathering_node, Level::write);
}

void starpu_data_unpartition_submit_sequential_consistency(starpu_data_handle_t handle,
                                                           unsigned nparts,
                                                           starpu_data_handle_t* children,
                                                           int gathering_node,
                                                           int /*sequential_consistency*/) {
  starpu_data_unpartition_submit(handle, nparts, children, gathering_node);
}

void starpu_data_unpartition_submit_sequential_consistency_cb(
    starpu_data_handle_t handle, unsigned nparts, starpu_data_handle_t* children,
    int gathering_node, int /*sequential_consistency*/, void (*callback_func)(void*),
    void* callback_arg) {
  starpu_data_unpartition_submit(handle, nparts, children, gathering_node);
  if (callback_func == nullptr) return;
  detail::Batch batch(state(__func__).core);
  add_chore(batch, datum(__func__, handle), Mode::read, [=] { callback_func(callback_arg); });
}
