#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <plait/task.hpp>

#include "runtime/deadlock.hpp"
#include "runtime/leftovers.hpp"
#include "sched/failures.hpp"
#include "sched/hold.hpp"

namespace plait::detail {

class Core;

/// The ways in which the program's threads wait for tasks.
class Waits {
 public:
  explicit Waits(Core& core) : core_(core) {}

  /// Waits for all tasks, and throws if any failed.
  void all(bool give_back, Failures::Report report = Failures::Report::all);
  void one(Task task);

  std::shared_ptr<Hold> acquire(Use use);
  void release(Hold& hold);
  void release_all();

  /// Waits for the node's tasks and brings its value to the host, whatever has failed.
  void write_back(Node& node);

  // For a layer that keeps its own holds, and may release them on any thread (holds.cpp).

  using OnGrant = decltype(Hold::on_grant);
  /// It does not block, but spins briefly if `is_awaited`. `Executor::release` ends the access.
  std::shared_ptr<Hold> request(Use use, OnGrant on_grant, bool is_awaited = false);
  void await(const std::shared_ptr<Hold>& hold, const char* call);
  /// Whether a request would have no task to wait for. It starts the switches and merges needed.
  bool is_free(Use use, bool in_turn);
  /// Replaces a granted hold by one that lets readers in.
  std::shared_ptr<Hold> downgrade(Hold& hold);
  /// Waits until every task on the node and its parts is done, those out of turn too, and the host
  /// is fit for an access in this mode.
  void finish(Node& node, Mode mode);

  /// Whether this thread has scoped access to anything, or to a part of the given whole.
  [[nodiscard]] bool this_thread_holds(const Node* whole = nullptr);

  void require_outside_task(const char* call) const;

  Leftovers leftovers;  ///< A wait for all tasks frees them.

 private:
  void block(const Blocked& self, const std::function<bool()>& done);
  void start_write_backs();
  bool settle();
  [[noreturn]] void throw_failure(const std::string& consequence);

  Core& core_;
  std::mutex mutex_;  ///< Taken before the submit lock.
  std::vector<std::shared_ptr<Hold>> scoped_;
  std::vector<const Blocked*> blocked_;
};

}  // namespace plait::detail
