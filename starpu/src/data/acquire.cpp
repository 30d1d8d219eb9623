// The program's own access to a handle. The core holds the data in main memory; for another node,
// a visit carries it there and back.
#include <algorithm>

#include "base/state.hpp"
#include "data/multiformat.hpp"
#include "data/nodes.hpp"
#include "data/residence.hpp"
#include "data/uses.hpp"
#include "data/values.hpp"
#include "runtime/holds.hpp"

using namespace plait;
using namespace plait::starpu;

namespace {

using Callback = void (*)(void*);
enum class Patience { call_back, wait, none };

int home_of(const char* call, starpu_data_handle_t handle) {
  return std::max(datum(call, handle).home, STARPU_MAIN_RAM);
}

/// Returns a granted hold, or null. It waits for no task, at most for a download.
std::shared_ptr<detail::Hold> attempt(const char* call, Datum& data, int mode) {
  detail::Core& core = state(call).core;
  // An attempt that fails must not count as a write, and one that fails late must keep the value.
  if (!core.waits.is_free({data.node, mode == STARPU_R ? Mode::read : Mode::update},
                          !data.has(loose)))
    return nullptr;
  if (has_value(data)) mode |= STARPU_R;
  // Since that test, the init codelet or another thread's task may have got in the way.
  auto hold = detail::request_if_free(core, prepare_use(call, data, mode, true));
  if (!hold || !hold->is_waiting()) return hold;
  if (!may_block()) {
    core.executor.release(*hold);
    return nullptr;
  }
  core.waits.await(hold, call);
  return hold;
}

int acquire(const char* call, starpu_data_handle_t handle, int node, int mode, Patience patience,
            Callback callback = nullptr, void* argument = nullptr, bool ordered = true) {
  Datum& data = datum(call, handle);
  detail::Waits& waits = state(call).core.waits;
  if (patience == Patience::wait) require_may_block(call);
  if (node >= 0) memory_node(call, node);
  if ((mode & STARPU_RW) == 0) misuse(call, "the mode must be STARPU_R, STARPU_W or STARPU_RW");
  mode &= STARPU_RW;

  // A write-through that waits for the release would hold up a wait for all tasks. But the release
  // that follows a callback may come when the handle takes no more tasks.
  const bool writes = (mode & STARPU_W) != 0;
  const bool mirrors = writes && data.has(mirrored);
  const bool calls_back = patience == Patience::call_back;
  const auto granted = [=, &data](const std::shared_ptr<detail::Hold>& hold) {
    guarded(call, [&] {
      if (node >= 0) data.back();
      if (node > 0) data.begin_visit(node, (mode & STARPU_R) != 0);
      const std::lock_guard lock(data.mutex);
      data.held.push_back({hold, node, writes, mirrors && !calls_back});
    });
    const MustNotBlock in_callback;
    if (callback != nullptr) callback(argument);
  };
  return guarded(call, [&] {
    submit_conversion(data);
    if (patience == Patience::none) {
      const auto hold = attempt(call, data, mode);
      if (hold) granted(hold);
      return hold ? 0 : -EAGAIN;
    }
    const auto counted = mirrors ? detail::share(*data.node) : detail::Handle();
    const auto hold = waits.request(prepare_use(call, data, mode, ordered), granted, !calls_back);
    if (mirrors && calls_back) write_through(data);
    if (!calls_back && hold->is_waiting()) waits.await(hold, call);
    return 0;
  });
}

/// Takes an access out of the handle's list: one on that node, unless there is none.
Held take(const char* call, Datum& data, int node) {
  std::unique_lock lock(data.mutex);
  if (data.held.empty()) {
    lock.unlock();
    misuse(call, describe(data) + " is not acquired");
  }
  auto found = std::find_if(data.held.begin(), data.held.end(),
                            [&](const Held& some) { return some.node == node; });
  if (found == data.held.end()) found = data.held.begin();
  Held taken = std::move(*found);
  data.held.erase(found);
  return taken;
}

void release(const char* call, starpu_data_handle_t handle, int node, int down_to) {
  Datum& data = datum(call, handle);
  detail::Core& core = state(call).core;
  const bool keeps_reading = (down_to & STARPU_RW) == STARPU_R;
  if ((down_to & STARPU_W) != 0) {
    const std::lock_guard lock(data.mutex);
    if (data.held.empty() || !data.held.front().writes)
      misuse(call, "the handle is not acquired for writing");
    return;
  }
  Held held = take(call, data, node);
  guarded(call, [&] {
    if (std::exchange(held.writes_through_at_release, false)) write_through_unless_ending(data);
    if (!keeps_reading) {
      if (held.node > 0) data.end_visit(held.node, held.writes);
      return core.executor.release(*held.hold);
    }
    if (held.writes && held.node > 0) data.transfer(held.node, STARPU_MAIN_RAM);
    if (std::exchange(held.writes, false)) held.hold = core.waits.downgrade(*held.hold);
    const std::lock_guard lock(data.mutex);
    data.held.push_back(std::move(held));
  });
}

}  // namespace

int starpu_data_acquire(starpu_data_handle_t handle, starpu_data_access_mode mode) {
  return acquire(__func__, handle, home_of(__func__, handle), mode, Patience::wait);
}

int starpu_data_acquire_on_node(starpu_data_handle_t handle, int node,
                                starpu_data_access_mode mode) {
  return acquire(__func__, handle, node, mode, Patience::wait);
}

int starpu_data_acquire_try(starpu_data_handle_t handle, starpu_data_access_mode mode) {
  return acquire(__func__, handle, home_of(__func__, handle), mode, Patience::none);
}

int starpu_data_acquire_on_node_try(starpu_data_handle_t handle, int node,
                                    starpu_data_access_mode mode) {
  return acquire(__func__, handle, node, mode, Patience::none);
}

int starpu_data_acquire_on_node_cb_sequential_consistency(starpu_data_handle_t handle, int node,
                                                          starpu_data_access_mode mode,
                                                          Callback callback, void* arg,
                                                          int sequential_consistency) {
  return acquire("starpu_data_acquire_cb", handle, node, mode, Patience::call_back, callback, arg,
                 sequential_consistency != 0);
}

int starpu_data_acquire_on_node_cb(starpu_data_handle_t handle, int node,
                                   starpu_data_access_mode mode, Callback callback, void* arg) {
  return starpu_data_acquire_on_node_cb_sequential_consistency(handle, node, mode, callback, arg,
                                                               1);
}

int starpu_data_acquire_cb_sequential_consistency(starpu_data_handle_t handle,
                                                  starpu_data_access_mode mode, Callback callback,
                                                  void* arg, int sequential_consistency) {
  return starpu_data_acquire_on_node_cb_sequential_consistency(
      handle, home_of(__func__, handle), mode, callback, arg, sequential_consistency);
}

int starpu_data_acquire_cb(starpu_data_handle_t handle, starpu_data_access_mode mode,
                           Callback callback, void* arg) {
  return starpu_data_acquire_on_node_cb(handle, home_of(__func__, handle), mode, callback, arg);
}

void starpu_data_release(starpu_data_handle_t handle) {
  release(__func__, handle, home_of(__func__, handle), STARPU_NONE);
}

void starpu_data_release_on_node(starpu_data_handle_t handle, int node) {
  release(__func__, handle, node, STARPU_NONE);
}

void starpu_data_release_to(starpu_data_handle_t handle, starpu_data_access_mode down_to_mode) {
  release(__func__, handle, home_of(__func__, handle), down_to_mode);
}

void starpu_data_release_to_on_node(starpu_data_handle_t handle,
                                    starpu_data_access_mode down_to_mode, int node) {
  release(__func__, handle, node, down_to_mode);
}
