#include "property/seeds.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <string>

namespace plait::test {
namespace {

constexpr unsigned seconds_until_hung = 60;
constexpr std::array fatal_signals{SIGSEGV, SIGABRT, SIGALRM};

std::string last_words;
std::array<struct sigaction, NSIG> usual_actions;

void say_last_words(int signal) {
  [[maybe_unused]] const auto written = write(STDERR_FILENO, last_words.data(), last_words.size());
  sigaction(signal, &usual_actions[signal], nullptr);
  // A bad access happens again on return, which gives a sanitizer its true context.
  if (signal != SIGSEGV) static_cast<void>(raise(signal));
}

std::uint64_t setting(const char* name, std::uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text != nullptr ? std::stoull(text) : otherwise;
}

}  // namespace

void for_each_seed(std::uint64_t count, const std::function<void(std::uint64_t)>& body) {
  const std::uint64_t first = setting("PLAIT_TEST_FIRST_SEED", 1);
  const std::uint64_t end = first + setting("PLAIT_TEST_SEEDS", count);
  struct sigaction action {};
  action.sa_handler = say_last_words;
  for (const int signal : fatal_signals) sigaction(signal, &action, &usual_actions[signal]);

  for (std::uint64_t seed = first; seed < end && !testing::Test::HasFailure(); ++seed) {
    last_words =
        "To repeat: PLAIT_TEST_FIRST_SEED=" + std::to_string(seed) + " PLAIT_TEST_SEEDS=1\n";
    alarm(seconds_until_hung);
    EXPECT_NO_THROW(body(seed));
    EXPECT_FALSE(testing::Test::HasFailure()) << last_words;
  }

  alarm(0);
  for (const int signal : fatal_signals) sigaction(signal, &usual_actions[signal], nullptr);
}

}  // namespace plait::test
