#include "message.hpp"

#include <memory>
#include <string>
#include <utility>

#include "codec.hpp"
#include "data/multiformat.hpp"
#include "data/residence.hpp"
#include "data/uses.hpp"
#include "mpi/local_task.hpp"
#include "record.hpp"
#include "session.hpp"

namespace plait::starpu::mpi {
namespace {

using detail::mix;
using detail::Use;

constexpr detail::TaskType message_type = [] {
  detail::TaskType type = detail::task_type_of<Message>(nullptr);
  type.attendant = [](void* message) -> detail::Attendant& {
    return *static_cast<Message*>(message)->request;
  };
  type.awaits = detail::describe_other_end;
  return type;
}();

Message message_for(const char* call, const Group& group, const Order& order) {
  group.check(call, order.peer);
  const int peer = group.on_wire[order.peer];
  if (peer == MPI_UNDEFINED)
    misuse(call, "rank " + std::to_string(order.peer) +
                     " is not in the communicator that starpu_mpi_init was given");
  const std::uint64_t space = order.purpose == Purpose::reduction ? mix(group.id, 1) : group.id;
  return {{.channel = &opened->channel,
           .id = mix(space, order.tag),
           .peer = peer,
           .sends = order.way != Way::receive,
           .sending = order.way == Way::send_synchronously ? detail::Sending::synchronous
                                                           : detail::Sending::buffered,
           .codec = &codec_for(*order.handle->ops)}};
}

Use use_for(const char* call, Datum& data, const Order& order) {
  const bool receives = order.way == Way::receive;
  if (data.quirks.load(std::memory_order_acquire) == 0 && order.is_ordered)
    return {data.node, receives ? Mode::write : Mode::read};
  submit_conversion(data);
  return prepare_use(call, data, receives ? STARPU_W : STARPU_R, order.is_ordered);
}

void add(const char* call, Message& message, Use use, const Order& order) {
  detail::TaskSpec spec{.type = &message_type,
                        .closure = &message,
                        .name = message.sends ? "send" : "receive",
                        .flags = detail::external,
                        .priority = order.priority};
  if (message.request != nullptr) spec.flags |= detail::attended;
  // This has it started here if it is ready, since the program may be about to wait for it.
  if (order.purpose != Purpose::task) spec.flags |= detail::prioritised;

  detail::Core& core = opened->core;
  bool check_room = false;
  {
    detail::Batch batch(core);
    detail::TaskRef& last = opened->lines.last_of(core.executor.pool, message);
    spec.behind = {&last, 1};
    last = add_local(batch, spec, {&use, 1}, [] { return "the message"; }).ref();
    check_room = core.throttle.is_due(last);
    detail::bump(session(call).traffic.posted);
  }
  if (check_room) core.throttle.wait_for_room();
}

}  // namespace

bool Request::may_end(detail::TaskNode& task) {
  bytes = message_of(task).bytes;
  return true;
}

void Request::after_end() {
  if (!callback) return has_ended.store(true, std::memory_order_release);
  opened->callbacks.push(std::move(callback));
  delete this;
}

void Request::wait(const char* call, MPI_Status* status) const {
  const auto is_over = [&] { return has_ended.load(std::memory_order_acquire); };
  if (!is_over()) session(call).poll_until(is_over);
  report(status);
}

void Request::report(MPI_Status* status) const {
  if (status == MPI_STATUS_IGNORE) return;
  *status = {};
  status->MPI_SOURCE = peer;
  status->MPI_TAG = static_cast<int>(tag);
  status->MPI_ERROR = MPI_SUCCESS;
  MPI_Status_set_elements_x(status, MPI_BYTE, static_cast<MPI_Count>(bytes));
}

void post(const char* call, const Group& group, const Order& order, Request* request) {
  Datum& data = datum(call, order.handle);
  Message message = message_for(call, group, order);
  message.request = request;
  if (request != nullptr) {
    request->peer = order.peer;
    request->tag = order.tag;
  }
  if (!message.sends && data.extension != nullptr)
    record_of(call, &data).is_stale.store(true, std::memory_order_relaxed);
  guarded(call, [&] {
    // The message's callback may unregister the handle.
    const bool mirrors = !message.sends && data.has(mirrored);
    const auto counted = mirrors ? detail::share(*data.node) : detail::Handle();
    add(call, message, use_for(call, data, order), order);
    if (mirrors) write_through(data);
  });
}

void post(const char* call, const Group& group, const Order& order,
          std::function<void()> callback) {
  Request* const request = callback ? new Request : nullptr;
  if (request != nullptr) request->callback = std::move(callback);
  post(call, group, order, request);
}

void post_and_wait(const char* call, const Group& group, const Order& order, MPI_Status* status) {
  Request request;
  post(call, group, order, &request);
  request.wait(call, status);
}

std::function<void()> bound(void (*function)(void*), void* argument) {
  if (function == nullptr) return {};
  return [=] { function(argument); };
}

std::function<void()> after(std::size_t count, std::function<void()> function) {
  if (!function) return {};
  return [left = std::make_shared<std::size_t>(count), function = std::move(function)] {
    if (--*left == 0) function();
  };
}

}  // namespace plait::starpu::mpi
