// What a layer above uses of handles: accesses out of turn, holds that call back, accesses that
// stay on the host, and memory on demand.
#include <array>
#include <atomic>
#include <memory>
#include <vector>

#include <plait/plait.hpp>

#include "runtime/gate.hpp"
#include "runtime/handles.hpp"
#include "support/checks.hpp"
#include "support/sim_backend.hpp"

namespace plait::test {
namespace {

template <class Access>
Access out_of_turn(Access access) {
  access.use.mode = detail::out_of_turn(access.use.mode);
  return access;
}

class OutOfTurn : public testing::Test {
 protected:
  sim::Machine machine;
  Runtime rt{{.cpu_workers = 3}};
  detail::Core& core = detail::core_of(rt);
  int value = 1;
  Data<int> x = rt.data(value);
  detail::Node& node = *x.read().use.node;
};

TEST_F(OutOfTurn, ATaskRunsBetweenTwoThatWereSubmittedBeforeIt) {
  Gate running;
  const detail::Gate gate(core);
  const auto first = [&](int& v) {
    running.pass();
    v += 1;
  };
  const auto last = [](int& v) { v -= 5; };
  const auto between = [&](int& v) {
    gate.open();
    linger();
    v *= 10;
  };
  rt.submit(first, x.update());
  rt.submit({.after = {gate.task()}}, last, x.update());
  rt.submit(between, out_of_turn(x.update()));
  linger();
  running.open();
  rt.wait();
  EXPECT_EQ(value, 15);
}

TEST_F(OutOfTurn, ReadersRunTogether) {
  Meeting meeting(3);
  const auto attend = [&](const int&) { EXPECT_TRUE(meeting.attend()); };
  rt.submit(attend, x.read());
  for (int i = 0; i < 2; ++i) rt.submit(attend, out_of_turn(x.read()));
  rt.wait();
}

TEST_F(OutOfTurn, WritersExcludeAllOthersOnEverySide) {
  const auto on_cpu = [](int& a, int& b) { b = ++a; };
  const auto on_device =
      sim::impl([](sim::Context& context, int* a, int* b) { context.enqueue([=] { *b = ++*a; }); });
  const auto check = [](const int& a, const int& b) { EXPECT_EQ(a, b); };
  int other = 1;
  auto y = rt.data(other);
  for (int i = 0; i < 900; ++i) {
    const auto maybe = [&](auto access) { return i > 200 && i % 2 ? out_of_turn(access) : access; };
    if (i % 3 == 0) rt.submit(on_cpu, maybe(x.update()), maybe(y.write()));
    if (i % 3 == 1) rt.submit(check, maybe(x.read()), maybe(y.read()));
    if (i % 3 == 2) rt.submit(on_device, maybe(x.update()), maybe(y.commute()));
  }
  core.waits.finish(node, Mode::update);
  EXPECT_EQ(value, 601);
  core.waits.finish(*y.read().use.node, Mode::update);
}

TEST_F(OutOfTurn, AReductionIsMergedFirst) {
  x.reduce_with(0, std::plus{});
  const auto add = [](int& v) { v += 2; };
  for (int i = 0; i < 50; ++i) rt.submit(add, x.reduce());
  rt.submit([](const int& v) { EXPECT_EQ(v, 101); }, out_of_turn(x.read()));
  rt.wait();
  EXPECT_TRUE(throws_error([&] { rt.submit(add, out_of_turn(x.reduce())); }, {"unknown mode"}));
}

TEST_F(OutOfTurn, DataOutlastsItsTasks) {
  const detail::Gate gate(core);
  const auto alive = std::make_shared<int>();
  auto owned = rt.variable(alive);
  const auto check = [](const std::shared_ptr<int>& held) { EXPECT_EQ(held.use_count(), 2); };
  rt.submit({.after = {gate.task()}}, check, out_of_turn(owned.read()));
  owned = {};
  linger();
  gate.open();
  rt.wait();
  EXPECT_EQ(alive.use_count(), 1);
}

using Holds = OutOfTurn;

TEST_F(Holds, CallBackAndLetReadersInWhenDowngraded) {
  const auto hold = core.waits.request(x.update().use, [&](const auto&) { value = 2; });
  core.waits.await(hold, "the test");
  EXPECT_FALSE(core.waits.is_free(x.read().use, true));
  const Task reader = rt.submit([](const int& v) { EXPECT_EQ(v, 2); }, x.read());
  rt.submit([](int& v) { v = 3; }, x.write());

  const auto reading = core.waits.downgrade(*hold);
  rt.wait(reader);
  linger();
  EXPECT_EQ(value, 2);
  core.executor.release(*reading);
  rt.wait();
  EXPECT_EQ(value, 3);
  EXPECT_TRUE(core.waits.is_free(x.update().use, true));
}

using KeptOnHost = OutOfTurn;

TEST_F(KeptOnHost, AKernelOnADeviceGetsTheHostsMemory) {
  const auto add = sim::impl([](sim::Context& context, int* to, const int* from) {
    context.enqueue([=] { *to += *from; });
  });
  auto ten = rt.variable(10);
  auto kept = x.update();
  kept.use.mode = detail::kept_on_host(Mode::update);
  rt.submit(add, x.update(), ten.read());
  rt.submit(sim::impl([&](sim::Context&, int* to) { EXPECT_EQ(to, &value); }), kept);
  rt.submit(add, kept, ten.read());
  rt.submit(add, x.update(), ten.read());
  rt.wait();
  EXPECT_EQ(value, 31);
}

// A vector whose host memory comes at the first copy, and that the host may shorten.
TEST(MemoryOnDemand, IsAskedForOnlyByACopyAndMayChangeItsShape) {
  using View = std::span<int>;
  static std::array<int, 4> memory;
  static detail::ErasedLayout layout = detail::erased_layout<View>;
  layout.measure = layout.bytes;
  layout.provide = [](const void* erased) {
    View& view = *static_cast<View*>(const_cast<void*>(erased));
    if (view.data() == nullptr) view = memory;
  };
  const sim::Machine machine;
  Runtime rt;
  const View shape(static_cast<int*>(nullptr), 4);
  const Vector<int> x(detail::adopt_unchecked(detail::core_of(rt), layout, &shape, false));
  const auto fill = sim::impl([](sim::Context& context, View view) {
    context.enqueue([=] { std::fill(view.begin(), view.end(), view.size()); });
  });
  rt.submit(fill, x.write());
  rt.wait();
  EXPECT_EQ(x.view().data(), nullptr);

  detail::Node& node = *x.read().use.node;
  const auto shorten = [&](View view) { new (node.host.data()) View(view.first(2)); };
  rt.submit(shorten, x.update());
  rt.submit(fill, x.write());
  detail::core_of(rt).waits.finish(node, Mode::update);
  EXPECT_EQ(memory, (std::array{2, 2, 4, 4}));
}

}  // namespace
}  // namespace plait::test
