#include <array>
#include <cstdint>
#include <memory>
#include <numeric>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"

namespace plait::test {
namespace {

void triple(int& value) { value *= 3; }

class Arguments : public testing::Test {
 protected:
  int value = 1;
  Runtime rt{{.cpu_workers = 2}};
  Data<int> x = rt.data(value);
};

TEST_F(Arguments, AKernelMayBeAFunctionOrAKernelObject) {
  rt.submit(triple, x.update());
  rt.submit(&triple, x.update());
  rt.submit(Kernel("triple", triple, NoImpl()), x.update());
  rt.wait();
  EXPECT_EQ(value, 27);
}

TEST_F(Arguments, ReadGivesAConstViewAndTheOtherModesAMutableOne) {
  const auto vector = rt.vector<int>(2);
  const auto matrix = rt.matrix<int>(2, 2);
  const auto is_const = [](auto&& variable, auto span, auto view) {
    return std::array{std::is_const_v<std::remove_reference_t<decltype(variable)>>,
                      std::is_same_v<decltype(span), std::span<const int>>,
                      std::is_same_v<decltype(view), MatrixView<const int>>};
  };
  rt.submit(
      [&](auto&&... views) {
        EXPECT_EQ(is_const(views...), (std::array{false, false, false}));
      },
      x.update(), vector.write(), matrix.write());
  rt.submit(
      [&](auto&&... views) {
        EXPECT_EQ(is_const(views...), (std::array{true, true, true}));
      },
      x.read(), vector.read(), matrix.read());
  rt.wait();
}

TEST_F(Arguments, ValuesAreCopiedAtSubmission) {
  std::string text = "long enough to be kept on the heap";
  {
    const auto hold = rt.acquire(x.update());
    rt.submit([](const std::string& s, int& v, int n) { v = s[0] + n; }, text, x.write(), 1);
    text[0] = 'x';
  }
  rt.wait();
  EXPECT_EQ(value, 'm');
}

TEST_F(Arguments, CapturesAndValuesMayBeMoveOnly) {
  rt.submit([a = std::make_unique<int>(20)](const std::unique_ptr<int>& b, int& v) { v = *a + *b; },
            std::make_unique<int>(3), x.write());
  rt.wait();
  EXPECT_EQ(value, 23);
}

TEST_F(Arguments, CapturesKeepTheirAlignment) {
  struct alignas(256) Wide {
    int payload = 1;
  };
  const auto check = [wide = Wide()](int& v) {
    const volatile auto address = reinterpret_cast<std::uintptr_t>(&wide);
    if (address % alignof(Wide) == 0) v += wide.payload;
  };
  for (int i = 0; i < 300; ++i) {
    rt.submit(check, x.update());
    rt.submit([i] { static_cast<void>(i); });
  }
  rt.wait();
  EXPECT_EQ(value, 301);
}

TEST_F(Arguments, CapturesMayBeLarge) {
  std::array<int, 50'000> ones{};
  ones.fill(1);
  for (int i = 0; i < 10; ++i)
    rt.submit([ones](int& v) { v = std::accumulate(ones.begin(), ones.end(), v); }, x.update());
  rt.wait();
  EXPECT_EQ(value, 500'001);
}

TEST_F(Arguments, CapturesAreGoneAfterWaitWhateverBecameOfTheTask) {
  const auto token = std::make_shared<int>();
  rt.submit([token] {});
  rt.submit([token](int& /*value*/) { throw std::runtime_error("fails"); }, x.update());
  rt.submit([token](int& /*value*/) {}, x.update());
  EXPECT_TRUE(throws_error([&] { rt.submit([token](int& /*value*/) {}, Data<int>().update()); }));
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }));
  EXPECT_EQ(token.use_count(), 1);
}

TEST_F(Arguments, ACaptureThatThrowsWhenMovedSubmitsNothing) {
  struct Fragile {
    explicit Fragile(int& moves_left) : left(&moves_left) {}
    Fragile(const Fragile& other) : left(other.left) {
      if (--*left < 0) throw Error("no more moves");
    }
    void operator()(int& v) const { ++v; }
    int* left;
  };
  int left = 0;
  for (int allowed = 0; throws_error([&] { rt.submit(Fragile(left), x.update()); });)
    left = ++allowed;
  rt.submit(triple, x.update());
  rt.wait();
  EXPECT_EQ(value, 6);
}

TEST_F(Arguments, ATaskMayHaveThousandsOfAccesses) {
  std::vector<Data<int>> cells;
  std::vector<Access<int, true>> writes;
  std::vector<Access<int, false>> reads;
  for (int i = 0; i < 3000; ++i) {
    cells.push_back(rt.variable<int>());
    writes.push_back(cells.back().write());
    reads.push_back(cells.back().read());
  }
  rt.submit(
      [](Views<int, true> all) {
        for (int i = 0; int& cell : all) cell = i++;
      },
      writes);
  for (const auto& cell : cells) rt.submit(triple, cell.update());
  rt.submit(
      [](Views<int, false> all, int& sum) {
        for (const int cell : all) sum += cell;
      },
      reads, x.update());
  rt.wait();
  EXPECT_EQ(value, 1 + 3 * (2999 * 3000 / 2));
}

TEST_F(Arguments, ListsAndSingleAccessesReachTheirOwnParameters) {
  const auto a = rt.variable(2);
  const auto b = rt.variable(3);
  const auto kernel = [](Views<int, false> none, const int& first, Views<int, false> two,
                         int& out) {
    out = static_cast<int>(none.size()) * 1000 + first * 100 + two[0] * 10 + two[1];
  };
  rt.submit(kernel, std::vector<Access<int, false>>(), a.read(), std::vector{b.read(), a.read()},
            x.write());
  rt.wait();
  EXPECT_EQ(value, 232);
}

TEST_F(Arguments, OneHandleTwiceIsOneObject) {
  rt.submit([](const int& in, int& out) { EXPECT_EQ(&in, &out); }, x.read(), x.update());
  rt.wait();
}

}  // namespace
}  // namespace plait::test
