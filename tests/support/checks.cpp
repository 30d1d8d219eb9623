#include "support/checks.hpp"

#include <vector>

#include <plait/error.hpp>

namespace plait::test {
namespace {

template <class Expected>
testing::AssertionResult throws(const std::function<void()>& action, Words words) {
  try {
    action();
  } catch (const Expected& error) {
    return mentions(error.what(), words);
  } catch (const std::exception& error) {
    return testing::AssertionFailure() << "the exception has another type: " << error.what();
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace

testing::AssertionResult throws_error(const std::function<void()>& action, Words words) {
  return throws<Error>(action, words);
}

testing::AssertionResult throws_task_error(const std::function<void()>& action, Words words) {
  return throws<TaskError>(action, words);
}

testing::AssertionResult mentions(std::string_view text, Words words) {
  for (const std::string_view word : words)
    if (text.find(word) == std::string_view::npos)
      return testing::AssertionFailure() << '"' << word << "\" is missing from: " << text;
  return testing::AssertionSuccess() << text;
}

bool eventually(const std::function<bool()>& condition) {
  using Clock = std::chrono::steady_clock;
  const auto deadline = Clock::now() + std::chrono::seconds(20);
  while (!condition()) {
    if (Clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
  return true;
}

void Gate::pass() const {
  EXPECT_TRUE(eventually([this] { return open_.load(); })) << "the gate was never opened";
}

bool Meeting::attend() {
  --missing_;
  return eventually([this] { return missing_ <= 0; });
}

void on_threads(int count, const std::function<void(int)>& body) {
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) threads.emplace_back(body, i);
}

}  // namespace plait::test
