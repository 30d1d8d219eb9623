#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include <plait/backend.hpp>

#include "graph/task_node.hpp"

namespace plait::detail {

struct KernelModel;

struct GroupState {
  static constexpr int undecided = -2;
  static constexpr int on_cpu = -1;

  std::uint64_t runtime = 0;
  std::atomic<int> device{undecided};
  std::atomic<bool> cancelled{false};
};

struct Attachments {
  std::shared_ptr<GroupState> group;
  std::function<void()> prologue;
  std::function<void()> epilogue;
  std::vector<std::uint32_t> kept_on_host = {};  ///< Indices of accesses, in ascending order.
};

/// What few tasks need. It lies just before the closure of a task that is `extended`.
struct Extras {
  Place place;
  std::uint32_t refused_by = 0;  ///< A bit for each device that could not allocate its data.
  KernelModel* model = nullptr;
  float size = 1;           ///< What its run time is taken to be proportional to.
  std::int64_t booked = 0;  ///< Nanoseconds that it has added to the backlog of its place.
  bool is_trial = false;    ///< It was placed in order to be timed.
  bool was_placed = false;
  std::unique_ptr<Attachments> attachments;
};

inline Extras& extras_of(const TaskNode& task) { return static_cast<Extras*>(task.closure())[-1]; }

inline const Attachments* attachments_of(const TaskNode& task) {
  return task.has(extended) ? extras_of(task).attachments.get() : nullptr;
}

inline bool is_timed(const TaskNode& task) {
  return task.has(extended) && extras_of(task).is_trial;
}

inline GroupState* group_of(const TaskNode& task) {
  const Attachments* attachments = attachments_of(task);
  return attachments == nullptr ? nullptr : attachments->group.get();
}

inline void call_hook(const TaskNode& task, std::function<void()> Attachments::*hook) {
  const Attachments* attachments = attachments_of(task);
  if (attachments != nullptr && attachments->*hook) (attachments->*hook)();
}

}  // namespace plait::detail
