// Partitions that block, of which a handle has one at a time.
#include <cstdarg>

#include "base/state.hpp"
#include "data/nodes.hpp"
#include "data/parts.hpp"
#include "data/residence.hpp"
#include "runtime/core.hpp"

using namespace plait::starpu;

namespace {

void cut_leaves(const char* call, starpu_data_handle_t handle, starpu_data_filter* filter) {
  const Datum& data = datum(call, handle);
  if (data.children.empty()) return starpu_data_partition(handle, filter);
  for (starpu_data_handle_t child : data.children) cut_leaves(call, child, filter);
}

void gather(const char* call, Datum& whole) {
  for (starpu_data_handle_t child : whole.children) {
    Datum& part = datum(call, child);
    if (!part.children.empty()) gather(call, part);
  }
  // All downloads start before the first is waited for.
  if (first_device_node() != 0)
    for (starpu_data_handle_t child : whole.children) starpu_data_wont_use(child);
  // The last part tends to be done last, so this mostly waits once.
  for (std::size_t i = whole.children.size(); i-- > 0;)
    bring_to_host(call, datum(call, whole.children[i]));
  // It closes the cut here and now, so that the parts can go without a worker.
  state(call).core.waits.finish(*whole.node, plait::Mode::update);
  drop_parts(call, whole, std::exchange(whole.children, {}));
  whole.set(partitioned, false);
}

}  // namespace

void starpu_data_partition(starpu_data_handle_t handle, starpu_data_filter* f) {
  const char* const call = __func__;
  Datum& whole = datum(call, handle);
  require_may_block(call);
  if (whole.has(partitioned)) misuse(call, describe(whole) + " is partitioned already");
  guarded(call, [&] {
    bring_to_host(call, whole);
    whole.children = make_parts(call, whole, f);
  });
  whole.set(partitioned);
}

void starpu_data_unpartition(starpu_data_handle_t handle, unsigned gathering_node) {
  const char* const call = __func__;
  Datum& whole = datum(call, handle);
  require_may_block(call);
  if (!whole.has(partitioned)) misuse(call, describe(whole) + " is not partitioned");
  guarded(call, [&] {
    gather(call, whole);
    bring_to_host(call, whole);
  });
  if (static_cast<int>(gathering_node) > STARPU_MAIN_RAM) fetch(call, whole, gathering_node, true);
}

int starpu_data_get_nb_children(starpu_data_handle_t handle) {
  return static_cast<int>(datum(__func__, handle).children.size());
}

starpu_data_handle_t starpu_data_get_child(starpu_data_handle_t handle, unsigned i) {
  const Datum& whole = datum(__func__, handle);
  if (i >= whole.children.size())
    misuse("starpu_data_get_sub_data", "there is no part " + std::to_string(i) + " among the " +
                                           std::to_string(whole.children.size()) + " of " +
                                           describe(whole));
  return whole.children[i];
}

starpu_data_handle_t starpu_data_vget_sub_data(starpu_data_handle_t handle, unsigned depth,
                                               va_list pa) {
  for (; depth > 0; --depth) handle = starpu_data_get_child(handle, va_arg(pa, unsigned));
  return handle;
}

starpu_data_handle_t starpu_data_get_sub_data(starpu_data_handle_t handle, unsigned depth, ...) {
  va_list list;
  va_start(list, depth);
  handle = starpu_data_vget_sub_data(handle, depth, list);
  va_end(list);
  return handle;
}

void starpu_data_vmap_filters(starpu_data_handle_t handle, unsigned nfilters, va_list pa) {
  for (; nfilters > 0; --nfilters)
    cut_leaves("starpu_data_map_filters", handle, va_arg(pa, starpu_data_filter*));
}

void starpu_data_map_filters(starpu_data_handle_t handle, unsigned nfilters, ...) {
  va_list list;
  va_start(list, nfilters);
  starpu_data_vmap_filters(handle, nfilters, list);
  va_end(list);
}

void starpu_data_map_filters_parray(starpu_data_handle_t handle, int nfilters,
                                    starpu_data_filter** filters) {
  for (int i = 0; i < nfilters; ++i) cut_leaves(__func__, handle, filters[i]);
}

void starpu_data_map_filters_array(starpu_data_handle_t handle, int nfilters,
                                   starpu_data_filter* filters) {
  for (int i = 0; i < nfilters; ++i) cut_leaves(__func__, handle, filters + i);
}
