#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <plait/task.hpp>

#include "runtime/deadlock.hpp"
#include "sched/hold.hpp"

namespace plait::detail {

class Batch;
class Core;

/// The ways in which the program's threads wait for tasks.
class Waits {
 public:
  explicit Waits(Core& core) : core_(core) {}

  /// Waits for all tasks, and throws if any failed.
  void all(bool give_back);
  void one(Task task);

  std::shared_ptr<Hold> acquire(Use use);
  void release(Hold& hold);
  void release_all();

  /// Waits for the node's tasks and brings its value to the host, whatever has failed.
  void write_back(Node& node);

  /// Whether this thread has scoped access to anything, or to a part of the given whole.
  [[nodiscard]] bool this_thread_holds(const Node* whole = nullptr);

  void require_outside_task(const char* call) const;

 private:
  std::shared_ptr<Hold> add_hold(Batch& batch, std::span<const Use> uses,
                                 std::span<const Task> after);
  void await(const std::shared_ptr<Hold>& hold, const char* call);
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
