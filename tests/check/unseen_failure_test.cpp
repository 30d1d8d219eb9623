// Which failures a runtime prints when it ends.
#include <stdexcept>

#include "check/checked.hpp"

namespace plait::test {
namespace {

Task submit_failure(Runtime& rt, const Data<int>& data, const char* text) {
  return rt.submit([text](int&) { throw std::runtime_error(text); }, data.write());
}

/// What goes to standard error if the program goes on like this after a task has failed.
std::string last_words(const std::function<void(Runtime&, const Data<int>&, Task)>& go_on) {
  testing::internal::CaptureStderr();
  {
    Runtime rt({.cpu_workers = 1, .check = 0});
    const auto x = rt.variable(0);
    go_on(rt, x, submit_failure(rt, x, "early"));
  }
  return testing::internal::GetCapturedStderr();
}

TEST(UnseenFailure, IsNotOneThatAcquireOrAWaitForATaskHasThrown) {
  EXPECT_EQ(last_words([](Runtime& rt, const Data<int>& x, Task) {
              EXPECT_TRUE(throws_task_error([&] { (void)rt.acquire(x.read()); }, {"early"}));
              rt.submit(increment, x.update());
            }),
            "");
  EXPECT_EQ(last_words([](Runtime& rt, const Data<int>&, Task task) {
              EXPECT_TRUE(throws_task_error([&] { rt.wait(task); }, {"early"}));
            }),
            "");
}

TEST(UnseenFailure, IsOneThatFollowsAThrownOne) {
  for (const bool waits : {false, true}) {
    const std::string words = last_words([&](Runtime& rt, const Data<int>& x, Task task) {
      EXPECT_TRUE(throws_task_error([&] { rt.wait(task); }, {"early"}));
      if (waits) {
        EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"early"}));
      }
      submit_failure(rt, x, "late");
    });
    EXPECT_TRUE(mentions(words, {"no wait() saw", "failed: late"}));
    EXPECT_EQ(words.find("failed: early"), std::string::npos);
  }
}

}  // namespace
}  // namespace plait::test
