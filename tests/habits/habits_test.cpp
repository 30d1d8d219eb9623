#include <dlfcn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cfenv>
#include <cstddef>
#include <cstdlib>
#include <optional>

#include <plait/plait.hpp>

#include "property/seeds.hpp"
#include "property/trial.hpp"
#include "support/checks.hpp"
#include "support/process.hpp"

namespace plait::test {
namespace {

constexpr std::size_t page = 4096;
constexpr std::size_t deep_pages = 10'000;

void count_on_stack(std::size_t& pages) {
  std::array<volatile char, deep_pages * page> bytes;
  for (std::size_t at = bytes.size(); at != 0; at -= page) {
    bytes[at - 1] = 1;
    pages += bytes[at - 1];
  }
}

TEST(Habits, WithoutAStackLimitKernelsHaveALargeStack) {
  rlimit stack{};
  getrlimit(RLIMIT_STACK, &stack);
  if (stack.rlim_max != RLIM_INFINITY) GTEST_SKIP() << "the stack's limit cannot be lifted";
  in_children(1, [] {
    const rlimit none{RLIM_INFINITY, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(RLIMIT_STACK, &none), 0);
    std::size_t pages = 0;
    Runtime rt({.cpu_workers = 1});
    const auto count = rt.data(pages);
    rt.submit(count_on_stack, count.update());
    rt.submit({.on = io}, count_on_stack, count.update());
    rt.wait();
    EXPECT_EQ(pages, 2 * deep_pages);
  });
}

TEST(Habits, TheRuntimeSetsOffNoFloatingPointTrap) {
  in_children(1, [] {
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    for_each_seed(10, [](std::uint64_t seed) {
      run_programs(Hardware::two_sims, seed,
                   {.tasks = 150, .longest_burst = 20, .looping = seed % 2 == 0});
    });
  });
}

TEST(Habits, ATaskMayExitWhileTheRuntimeIsGlobal) {
  EXPECT_EXIT(
      {
        static Runtime rt({.cpu_workers = 2});
        static int value = 0;
        static const auto x = rt.data(value);
        rt.submit([](int&) { std::exit(3); }, x.update());
        rt.wait();
      },
      testing::ExitedWithCode(3), "^$");
}

TEST(Habits, AForkedChildGetsAnErrorFromAWaitAndCanEnd) {
  Gate gate;
  int value = 0;
  std::optional<Runtime> rt(Config{.cpu_workers = 1, .max_pending = 1000});
  auto x = rt->data(value);
  std::atomic<bool> has_begun = false;
  rt->submit(
      [&](int& v) {
        has_begun = true;
        gate.pass();
        ++v;
      },
      x.update());
  EXPECT_TRUE(eventually([&] { return has_begun.load(); }));
  in_children(1, [&] {
    alarm(60);
    EXPECT_TRUE(throws_error([&] { rt->wait(); }, {"wait()", "fork()"}));
    const auto submit_for_ever = [&] {
      for (;;) rt->submit([](int&) {}, x.update());
    };
    EXPECT_TRUE(throws_error(submit_for_ever, {"submit()", "fork()"}));
    x = {};
    rt.reset();
  });
  gate.open();
  rt->wait();
  EXPECT_EQ(value, 1);
}

TEST(Habits, APluginWithItsOwnCopyOfPlaitIsRefusedTheRuntime) {
  void* const plugin = dlopen(PLUGIN, RTLD_NOW | RTLD_LOCAL);
  ASSERT_NE(plugin, nullptr) << dlerror();
  const auto find = [&](const char* name) {
    return reinterpret_cast<void (*)(Runtime&)>(dlsym(plugin, name));
  };
  Runtime rt({.cpu_workers = 1});
  for (const char* call : {"plugin_submit", "plugin_wait"})
    EXPECT_TRUE(throws_error([&] { find(call)(rt); }, {"another copy of Plait", "-rdynamic"}));
}

}  // namespace
}  // namespace plait::test
