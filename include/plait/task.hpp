#pragma once

#include <concepts>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include <plait/backend.hpp>

namespace plait {

/// Names a submitted task. It owns nothing and stays valid after the task has finished.
/// A default-constructed one counts as finished.
struct Task {
  std::uint64_t id = 0;
  std::uint32_t runtime = 0;
  std::uint32_t rank = 0;  ///< In a cluster: where it ran, unless that was on every rank.
};

/// The rank of a cluster that runs a task, as `mpi::Communicator::at` names it.
/// By default that follows from the owners of the task's data.
struct Rank {
  Rank() = default;
  template <std::integral Number>
  Rank(Number /*rank*/) {
    static_assert(!std::integral<Number>, "plait: name a rank as in {.at = world.at(0)}");
  }

  std::uint32_t code = 0;
};

namespace detail {
struct GroupState;
struct Program;
}  // namespace detail

/// Tasks that are placed together, and can be cancelled together. `Runtime::group()` makes one.
/// The first member to become ready picks the place; a member that cannot run there goes elsewhere.
struct Group {
  std::shared_ptr<detail::GroupState> state = {};
};

/// A loop body from `Runtime::record()`. It keeps its tasks' closures and handles alive.
struct Recording {
  std::shared_ptr<detail::Program> program = {};
};

struct TaskOptions {
  std::string_view name = {};    ///< For error messages. It is copied. Default: the kernel's name.
  int priority = 0;              ///< Among tasks that are ready, a higher one starts first.
  std::vector<Task> after = {};  ///< Tasks that must finish first, whatever data they use.
  Place on = {};
  Group group = {};
  /// Called just before the kernel, and once it has succeeded: on a device, once it has ended
  /// there. They follow the rules of kernels: they may submit but not block, and fail by throwing.
  std::function<void()> prologue = {};
  std::function<void()> epilogue = {};
  Rank at = {};
};

}  // namespace plait
