// Assertions about errors, and waits that fail the test instead of hanging it.
#pragma once

#include <gtest/gtest.h>

#include <atomic>
#include <chrono>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>
#include <thread>

namespace plait::test {

using Words = std::initializer_list<std::string_view>;

inline void increment(int& value) { ++value; }

/// Whether `action` throws an Error whose message has all of the words.
testing::AssertionResult throws_error(const std::function<void()>& action, Words words = {});
/// The same for a TaskError.
testing::AssertionResult throws_task_error(const std::function<void()>& action, Words words = {});
testing::AssertionResult mentions(std::string_view text, Words words);

/// Whether `condition` comes true within a time that only a hang exceeds.
bool eventually(const std::function<bool()>& condition);

/// Gives a runtime that is about to do something wrong the time to do it.
inline void linger() { std::this_thread::sleep_for(std::chrono::milliseconds(20)); }

/// Holds threads up until it is opened.
class Gate {
 public:
  void open() { open_ = true; }
  void pass() const;

 private:
  std::atomic<bool> open_ = false;
};

/// Holds threads up until `count` of them are there, which shows that they run side by side.
class Meeting {
 public:
  explicit Meeting(int count) : missing_(count) {}
  /// Whether all the others came.
  bool attend();

 private:
  std::atomic<int> missing_;
};

/// Runs `body(0)` to `body(count - 1)`, each on a thread of its own, and waits for them.
void on_threads(int count, const std::function<void(int)>& body);

}  // namespace plait::test
