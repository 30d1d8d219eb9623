// The labels and settings of a handle, and the calls that its interface answers.
#include <algorithm>
#include <cstdarg>

#include "base/variadic.hpp"
#include "data/datum.hpp"
#include "data/nodes.hpp"
#include "runtime/core.hpp"

using namespace plait::starpu;

namespace {

template <class Method>
Method method(const char* call, starpu_data_handle_t handle,
              Method starpu_data_interface_ops::*member, const char* name) {
  const Method found = datum(call, handle).ops->*member;
  if (found == nullptr) misuse(call, std::string("the handle's interface has no ") + name);
  return found;
}

template <class Change>
void for_it_and_children(const char* call, starpu_data_handle_t handle, Change change) {
  Datum& data = datum(call, handle);
  change(data);
  for (starpu_data_handle_t child : data.children) for_it_and_children(call, child, change);
}

}  // namespace

void starpu_data_set_name(starpu_data_handle_t handle, const char* name) {
  plait::detail::share(*datum(__func__, handle).node).set_name(name == nullptr ? "" : name);
}

void starpu_data_set_coordinates_array(starpu_data_handle_t handle, unsigned dimensions,
                                       int dims[]) {
  datum(__func__, handle).coordinates.assign(dims, dims + dimensions);
}

void starpu_data_set_coordinates(starpu_data_handle_t handle, unsigned dimensions, ...) {
  va_list list;
  va_start(list, dimensions);
  datum(__func__, handle).coordinates = next_arguments<int>(list, dimensions);
  va_end(list);
}

unsigned starpu_data_get_coordinates_array(starpu_data_handle_t handle, unsigned dimensions,
                                           int dims[]) {
  const auto& coordinates = datum(__func__, handle).coordinates;
  dimensions = std::min(dimensions, static_cast<unsigned>(coordinates.size()));
  std::copy_n(coordinates.begin(), dimensions, dims);
  return dimensions;
}

void starpu_data_set_user_data(starpu_data_handle_t handle, void* user_data) {
  datum(__func__, handle).user_data = user_data;
}
void* starpu_data_get_user_data(starpu_data_handle_t handle) {
  return datum(__func__, handle).user_data;
}
void starpu_data_set_sched_data(starpu_data_handle_t handle, void* sched_data) {
  datum(__func__, handle).sched_data = sched_data;
}
void* starpu_data_get_sched_data(starpu_data_handle_t handle) {
  return datum(__func__, handle).sched_data;
}

void starpu_data_set_sequential_consistency_flag(starpu_data_handle_t handle, unsigned flag) {
  for_it_and_children(__func__, handle, [&](Datum& data) { data.set(loose, flag == 0); });
}
unsigned starpu_data_get_sequential_consistency_flag(starpu_data_handle_t handle) {
  return datum(__func__, handle).has(loose) ? 0 : 1;
}

void starpu_data_set_wt_mask(starpu_data_handle_t handle, uint32_t wt_mask) {
  for_it_and_children(__func__, handle, [&](Datum& data) {
    data.write_through = wt_mask;
    data.set(mirrored, wt_mask != 0);
  });
}

// It decides where the next allocation comes from.
void starpu_data_set_ooc_flag(starpu_data_handle_t handle, unsigned flag) {
  Datum& data = datum(__func__, handle);
  const std::lock_guard lock(data.mutex);
  data.out_of_core = flag != 0;
}
unsigned starpu_data_get_ooc_flag(starpu_data_handle_t handle) {
  return datum(__func__, handle).out_of_core ? 1 : 0;
}

starpu_data_interface_ops* starpu_data_get_interface_ops(starpu_data_handle_t handle) {
  return datum(__func__, handle).ops;
}
starpu_data_interface_id starpu_data_get_interface_id(starpu_data_handle_t handle) {
  return datum(__func__, handle).ops->interfaceid;
}
int starpu_data_get_home_node(starpu_data_handle_t handle) { return datum(__func__, handle).home; }

void* starpu_data_handle_to_pointer(starpu_data_handle_t handle, unsigned node) {
  const starpu_data_interface_ops& ops = *datum(__func__, handle).ops;
  if (starpu_data_test_if_allocated_on_node(handle, node) == 0) return nullptr;
  if (ops.to_pointer != nullptr)
    return ops.to_pointer(starpu_data_get_interface_on_node(handle, node), node);
  return ops.handle_to_pointer == nullptr ? nullptr : ops.handle_to_pointer(handle, node);
}

void* starpu_data_get_local_ptr(starpu_data_handle_t handle) {
  return starpu_data_handle_to_pointer(handle, starpu_worker_get_local_memory_node());
}

size_t starpu_data_get_size(starpu_data_handle_t handle) {
  const auto lock = datum(__func__, handle).lock_if_unbacked();
  return method(__func__, handle, &starpu_data_interface_ops::get_size, "get_size")(handle);
}

size_t starpu_data_get_alloc_size(starpu_data_handle_t handle) {
  Datum& data = datum(__func__, handle);
  const auto lock = data.lock_if_unbacked();
  return data.ops->get_alloc_size != nullptr ? data.ops->get_alloc_size(handle)
                                             : starpu_data_get_size(handle);
}

starpu_ssize_t starpu_data_get_max_size(starpu_data_handle_t handle) {
  const auto get = datum(__func__, handle).ops->get_max_size;
  return get == nullptr ? -1 : static_cast<starpu_ssize_t>(get(handle));
}

void starpu_data_print(starpu_data_handle_t handle, unsigned node, FILE* stream) {
  const starpu_data_interface_ops& ops = *datum(__func__, handle).ops;
  std::array<char, 256> text{};
  if (ops.describe != nullptr)
    ops.describe(starpu_data_get_interface_on_node(handle, node), text.data(), text.size());
  std::fprintf(stream, "%s %s at %p\n", ops.name == nullptr ? "data" : ops.name, text.data(),
               starpu_data_handle_to_pointer(handle, node));
}

int starpu_data_pack_node(starpu_data_handle_t handle, unsigned node, void** ptr,
                          starpu_ssize_t* count) {
  return method(__func__, handle, &starpu_data_interface_ops::pack_data, "pack_data")(handle, node,
                                                                                      ptr, count);
}
int starpu_data_peek_node(starpu_data_handle_t handle, unsigned node, void* ptr, size_t count) {
  return method(__func__, handle, &starpu_data_interface_ops::peek_data, "peek_data")(handle, node,
                                                                                      ptr, count);
}
int starpu_data_unpack_node(starpu_data_handle_t handle, unsigned node, void* ptr, size_t count) {
  return method(__func__, handle, &starpu_data_interface_ops::unpack_data, "unpack_data")(
      handle, node, ptr, count);
}

int starpu_data_pack(starpu_data_handle_t handle, void** ptr, starpu_ssize_t* count) {
  return starpu_data_pack_node(handle, starpu_worker_get_local_memory_node(), ptr, count);
}
int starpu_data_peek(starpu_data_handle_t handle, void* ptr, size_t count) {
  return starpu_data_peek_node(handle, starpu_worker_get_local_memory_node(), ptr, count);
}
int starpu_data_unpack(starpu_data_handle_t handle, void* ptr, size_t count) {
  return starpu_data_unpack_node(handle, starpu_worker_get_local_memory_node(), ptr, count);
}
