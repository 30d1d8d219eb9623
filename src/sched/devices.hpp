#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <exception>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

#include <plait/config.hpp>

#include "graph/task_node.hpp"

namespace plait::detail {

class Driver;
class Executor;

/// The devices of one runtime: it starts a back end's at first need, and places tasks on them.
class Devices {
 public:
  Devices(Executor& executor, const Config& config);
  ~Devices();

  void stop();

  /// Starts the back end if need be, and returns its devices as bits of `TaskNode::places`.
  std::uint32_t start(const Backend& backend) { return started(backend).places; }

  /// Where a new task may run. Returns 0 if nowhere, and says why.
  std::uint32_t places(const TaskType& type, const Place& place, std::string& why_not);

  struct Choice {
    Driver* driver = nullptr;            ///< Null for the CPU.
    std::exception_ptr error = nullptr;  ///< Set if it can run nowhere.
  };
  /// Picks, among the devices that can hold a ready task's data, the one that has most of it.
  Choice choose(const TaskNode& task);

  [[nodiscard]] Driver& driver(unsigned device) const { return *drivers_[device]; }
  [[nodiscard]] bool any_started() const { return count_.load(std::memory_order_relaxed) != 0; }

 private:
  struct Started {
    const Backend* backend = nullptr;
    std::string name;
    std::uint32_t places = 0;
    std::array<std::uint32_t, 31> place_of{};  ///< By the back end's own index.
    std::string why_absent;
    const Started* earlier = nullptr;
  };

  const Started& started(const Backend& backend);
  const Started& open(const Backend& backend);

  Executor& executor_;
  Config config_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<Started>> backends_;
  std::atomic<const Started*> latest_{nullptr};  ///< The same, as a list that needs no lock.
  std::array<std::unique_ptr<Driver>, 31> drivers_;
  std::atomic<unsigned> count_{0};
};

}  // namespace plait::detail
