// Tasks that are lined up for one worker, and what turns them into ordinary ones. The kernels keep
// their worker in solo mode, so that this happens in slow builds too.
#include <array>
#include <atomic>
#include <chrono>
#include <functional>
#include <memory>
#include <stdexcept>
#include <thread>
#include <vector>

#include <plait/plait.hpp>

#include "base/mixing.hpp"
#include "property/random.hpp"
#include "property/seeds.hpp"
#include "runtime/core.hpp"
#include "runtime/stall_report.hpp"
#include "support/checks.hpp"

namespace plait::test {
namespace {

void stay_alone(Runtime& rt) {
  detail::Executor& executor = detail::core_of(rt).executor;
  detail::Worker& self = executor.workers[static_cast<std::size_t>(rt.this_worker())];
  for (int sample = 0; sample < 64 && !self.solo; ++sample) executor.cpu.sample(self, {});
  self.meter.excuse(std::chrono::minutes(1));
}

bool is_lining_up(Runtime& rt) {
  detail::SubmitLock& lock = detail::core_of(rt).submit_lock;
  const std::lock_guard bare(lock.bare);
  return lock.is_behind;
}

/// The only worker is in solo mode, and waits at `start`. So the next plain tasks are lined up.
class Lineup : public testing::Test {
 protected:
  Lineup() {
    rt.submit([this] {
      stay_alone(rt);
      is_alone = true;
      start.pass();
    });
    EXPECT_TRUE(eventually([&] { return is_alone.load(); }));
  }
  ~Lineup() override { start.open(); }

  void run_all() {
    start.open();
    rt.wait();
  }

  Gate start;
  std::atomic<bool> is_alone = false;
  int a = 0;
  Runtime rt{{.cpu_workers = 1}};
};

TEST_F(Lineup, RunsItsTasksInOrder) {
  std::vector<int> order;
  for (int i = 0; i < 5; ++i) rt.submit([&order, i] { order.push_back(i); });
  EXPECT_TRUE(is_lining_up(rt));
  run_all();
  EXPECT_EQ(order, (std::vector{0, 1, 2, 3, 4}));
}

TEST_F(Lineup, LetsATaskBeCancelled) {
  const auto x = rt.data(a);
  rt.cancel(rt.submit(increment, x.update()));
  run_all();
  EXPECT_EQ(a, 0);
}

TEST_F(Lineup, SkipsOnlyWhatDependsOnAFailure) {
  int b = 0;
  const auto x = rt.data(a);
  const auto y = rt.data(b);
  rt.submit([](int&) { throw std::runtime_error("no luck"); }, x.update());
  rt.submit(increment, x.update());
  rt.submit(increment, y.update());
  EXPECT_TRUE(is_lining_up(rt));
  EXPECT_TRUE(throws_task_error([&] { run_all(); }, {"task #2", "lineup_test.cpp", "no luck"}));
  EXPECT_EQ(a, 0);
  EXPECT_EQ(b, 1);
}

TEST_F(Lineup, StopsAtAPause) {
  std::atomic<bool> is_paused = false;
  rt.submit([&] {
    rt.pause();
    is_paused = true;
  });
  std::atomic<bool> ran = false;
  rt.submit([&] { ran = true; });
  start.open();
  EXPECT_TRUE(eventually([&] { return is_paused.load(); }));
  linger();
  EXPECT_FALSE(ran);
  rt.resume();
  rt.wait();
  EXPECT_TRUE(ran);
}

TEST_F(Lineup, GivesWayToAPriority) {
  std::vector<int> order;
  rt.submit([&] { order.push_back(0); });
  rt.submit({.priority = 1}, [&] { order.push_back(1); });
  run_all();
  EXPECT_EQ(order, (std::vector{1, 0}));
}

TEST_F(Lineup, DestroysEachClosureOnceEvenIfThatDropsAHandle) {
  const auto token = std::make_shared<int>();
  {
    const auto owned = rt.variable<int>();
    rt.submit([](int& value) { value = 1; }, owned.write());
    for (int i = 0; i < 40; ++i) rt.submit([token] {});
    rt.submit([token, owned](int& value) { ++value; }, owned.update());
    rt.submit([token] {});
  }
  EXPECT_TRUE(is_lining_up(rt));
  run_all();
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Lineup, ShowsInAReportWhoWaitsForWhom) {
  int b = 0;
  const auto x = rt.data(a);
  const auto y = rt.data(b);
  rt.submit({.name = "left"}, increment, x.update());
  rt.submit({.name = "right"}, increment, y.update());
  rt.submit(
      {.name = "both"}, [](const int&, const int&) {}, x.read(), y.read());
  EXPECT_TRUE(is_lining_up(rt));
  detail::Core& core = detail::core_of(rt);
  {
    const std::lock_guard lock(core.submit_lock);
    EXPECT_TRUE(
        mentions(report_stall(core.executor, {}), {"task 'both'", "waits for task 'left'"}));
  }
  run_all();
}

TEST_F(Lineup, TakesReducersUntilTheReducerChanges) {
  a = 100;
  auto x = rt.data(a);
  x.reduce_with(0, std::plus{});
  const auto add = [](int& sum) {
    EXPECT_LT(sum, 100) << "this is no private copy";
    ++sum;
  };
  for (int i = 0; i < 80; ++i) rt.submit(add, x.reduce());
  EXPECT_TRUE(is_lining_up(rt));
  x.reduce_with(1, std::multiplies{});
  for (int i = 0; i < 3; ++i) rt.submit([](int& product) { product *= 2; }, x.reduce());
  run_all();
  EXPECT_EQ(a, 180 * 8);
}

/// Bursts of plain tasks on a few cells, with other calls in between, beside a sequential model.
class Bursts {
 public:
  Bursts(Runtime& rt, std::uint64_t seed) : rt_(rt), random_(seed) {
    for (Word& cell : cells_) handles_.push_back(rt.data(cell));
    handles_[reduced].reduce_with(Word{0}, std::plus{});
  }

  void run(bool may_block) {
    for (int burst = 0; burst < 12; ++burst) {
      Task last;
      for (std::size_t i = random_.between(1, 400); i > 0; --i) last = add({});
      interrupt(last, may_block);
    }
    for (std::size_t cell = 0; cell < count; ++cell) check(cell);
  }

 private:
  using Word = std::uint64_t;
  static constexpr std::size_t ordered = 8;  ///< These cells come first.
  static constexpr std::size_t reduced = ordered;
  static constexpr std::size_t commuted = ordered + 1;
  static constexpr std::size_t count = ordered + 2;

  /// Cell 0 is seldom written, so its readers need joins.
  Task add(const TaskOptions& options) {
    const std::size_t target = random_.one_in(100) ? 0 : random_.between(1, ordered - 1);
    const std::size_t input = (target + random_.between(1, ordered - 1)) % ordered;
    const Word salt = random_.word();
    const auto step = [salt](Word& out, const Word& in, const Word& common) {
      out = detail::stir(detail::stir(out, salt), in) + common;
    };
    step(model_[target], model_[input], model_[0]);
    if (random_.one_in(4)) add_to(random_.among({reduced, commuted}), input);
    const auto kernel = [&rt = rt_, step](Word& out, const Word& in, const Word& common) {
      stay_alone(rt);
      step(out, in, common);
    };
    return rt_.submit(options, kernel, handles_[target].update(), handles_[input].read(),
                      handles_[0].read());
  }

  void add_to(std::size_t total, std::size_t input) {
    const auto kernel = [](Word& sum, const Word& in) { sum += in; };
    model_[total] += model_[input];
    const Data<Word>& handle = handles_[total];
    rt_.submit(kernel, total == reduced ? handle.reduce() : handle.commute(),
               handles_[input].read());
  }

  void check(std::size_t cell) { EXPECT_EQ(*rt_.acquire(handles_[cell].read()), model_[cell]); }

  void interrupt(Task last, bool may_block) {
    const auto flag = std::make_shared<std::atomic<bool>>(false);
    const auto raise = [flag] { *flag = true; };
    const auto await = [flag] { EXPECT_TRUE(eventually([&] { return flag->load(); })); };
    switch (random_.below(may_block ? 6 : 5)) {
      case 0:
        return check(random_.below(count));
      case 1:
        add({.priority = random_.among({-1, 1}), .after = {last}});
        return;
      case 2:
        rt_.wait(rt_.submit(raise));
        EXPECT_TRUE(*flag);
        return;
      case 3:
        return rt_.drain();
      case 4:  // It starts without any further call.
        rt_.submit(raise);
        return await();
      default:  // A blocked task holds up no other.
        rt_.submit(await);
        rt_.submit(raise);
        return await();
    }
  }

  Runtime& rt_;
  Random random_;
  std::array<Word, count> cells_{};
  std::array<Word, count> model_{};
  std::vector<Data<Word>> handles_;
};

TEST(Lineups, GiveTheSequentialResultWhateverClosesThem) {
  for_each_seed(24, [](std::uint64_t seed) {
    const auto workers = static_cast<unsigned>(1 + seed % 3);
    const int threads = seed % 4 == 0 ? 2 : 1;
    Runtime rt({.cpu_workers = workers, .max_pending = seed % 5 == 0 ? 256U : 32768U});
    on_threads(threads, [&](int thread) {
      Bursts(rt, 2 * seed + static_cast<unsigned>(thread))
          .run(workers > static_cast<unsigned>(threads));
    });
  });
}

TEST(Lineups, KeepCommutersApartWhenOneIsTakenBackWhileItRuns) {
  Runtime rt({.cpu_workers = 3});
  int count = 0;
  const auto x = rt.data(count);
  const auto step = [&rt](int& value, bool is_slow) {
    stay_alone(rt);
    const int before = value;
    if (is_slow) std::this_thread::sleep_for(std::chrono::milliseconds(2));
    value = before + 1;
  };
  constexpr int rounds = 10;
  constexpr int tasks = 600;
  for (int round = 0; round < rounds; ++round) {
    for (int i = 0; i < tasks; ++i) {
      rt.submit(step, x.commute(), i == tasks - 20);
      if (i < 100) rt.drain();
    }
    rt.drain();
  }
  rt.wait();
  EXPECT_EQ(count, rounds * tasks);
}

TEST(Lineups, OverflowIntoOrdinaryTasks) {
  Runtime rt({.cpu_workers = 1, .max_pending = 1 << 20});
  Gate start;
  std::atomic<bool> is_alone = false;
  rt.submit([&] {
    stay_alone(rt);
    is_alone = true;
    start.pass();
  });
  ASSERT_TRUE(eventually([&] { return is_alone.load(); }));
  int a = 0;
  const auto x = rt.data(a);
  constexpr int tasks = 70'000;
  for (int i = 0; i < tasks; ++i)
    rt.submit([i](int& value) { value = value == i ? i + 1 : -1; }, x.update());
  start.open();
  rt.wait();
  EXPECT_EQ(a, tasks);
}

}  // namespace
}  // namespace plait::test
