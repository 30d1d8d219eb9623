// One end of a message, as a task of the core.
#pragma once

#include <starpu_mpi.h>

#include <atomic>
#include <cstddef>
#include <functional>

#include "groups.hpp"
#include "mpi/transfer.hpp"
#include "sched/attendant.hpp"

namespace plait::starpu::mpi {

enum class Way : std::uint8_t { receive, send, send_synchronously };

/// Why there is a message.
enum class Purpose : std::uint8_t {
  by_hand,
  task,       ///< It may wait a moment, to share a packet with others.
  reduction,  ///< These have tags of their own.
};

/// What the program asks for.
struct Order {
  Way way;
  starpu_data_handle_t handle;
  int peer;
  starpu_mpi_tag_t tag;
  int priority = 0;
  Purpose purpose = Purpose::by_hand;
  bool is_ordered = true;  ///< Its sequential consistency.
};

/// Hears of the end of a message.
struct Request final : detail::Attendant {
  bool may_end(detail::TaskNode& task) override;
  void after_end() override;

  void wait(const char* call, MPI_Status* status) const;
  void report(MPI_Status* status) const;

  std::function<void()> callback;  ///< With one, the request is on the heap and frees itself.
  std::atomic<bool> has_ended{false};
  int peer = 0;
  starpu_mpi_tag_t tag = 0;
  std::size_t bytes = 0;
};

/// The task's closure.
struct Message : detail::Transfer {
  Request* request = nullptr;
  std::size_t bytes = 0;
  std::byte* packed = nullptr;  ///< For a send, from starpu_malloc_on_node_flags.
  std::size_t packed_room = 0;
};

inline Message& message_of(const detail::TaskNode& task) {
  return *static_cast<Message*>(task.closure());
}

void post(const char* call, const Group& group, const Order& order, Request* request = nullptr);

/// The callback may be empty.
void post(const char* call, const Group& group, const Order& order, std::function<void()> callback);

void post_and_wait(const char* call, const Group& group, const Order& order,
                   MPI_Status* status = MPI_STATUS_IGNORE);

/// Both are empty if the function is. The second calls it after the last of `count` calls.
std::function<void()> bound(void (*function)(void*), void* argument);
std::function<void()> after(std::size_t count, std::function<void()> function);

}  // namespace plait::starpu::mpi
