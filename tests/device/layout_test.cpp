// A layout of the user's, made of two separate arrays.
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/sim_backend.hpp"

namespace {

struct Particles {
  double* positions;
  int* charges;
  std::size_t count;
};

}  // namespace

template <>
struct plait::Layout<Particles> {
  using Const = Particles;
  static std::size_t bytes(Particles view) { return view.count * (sizeof(double) + sizeof(int)); }
  static Particles place(Particles view, void* memory) {
    auto* positions = static_cast<double*>(memory);
    return {positions, reinterpret_cast<int*>(positions + view.count), view.count};
  }
  static void regions(Particles view, auto&& emit) {
    const std::size_t first = view.count * sizeof(double);
    emit(Region{.data = view.positions, .bytes = first});
    emit(Region{.data = view.charges, .bytes = view.count * sizeof(int), .offset = first});
  }
};

namespace plait::test {
namespace {

void advance(Particles particles) {
  for (std::size_t i = 0; i < particles.count; ++i)
    particles.positions[i] += ++particles.charges[i];
}

class UserLayout : public testing::Test {
 protected:
  std::vector<double> positions{0.5, 1.5, 2.5};
  std::vector<int> charges{0, 10, 20};
  sim::Machine machine;
  Runtime rt{{.cpu_workers = 2}};
  Data<Particles> x = rt.data(Particles{positions.data(), charges.data(), 3});
};

TEST_F(UserLayout, TravelsToADeviceAndBack) {
  const Kernel kernel("advance", advance, sim::impl([](sim::Context& context, Particles particles) {
                        context.enqueue([=] { advance(particles); });
                      }));
  for (const Place place : {sim::device(), cpu, sim::device()})
    rt.submit({.on = place}, kernel, x.update());
  rt.wait();
  EXPECT_EQ(positions, (std::vector{6.5, 37.5, 68.5}));
  EXPECT_EQ(charges, (std::vector{3, 13, 23}));
}

TEST_F(UserLayout, GetsScratchMemoryOfItsShape) {
  rt.submit([](Particles work) { work.positions[0] = work.charges[work.count - 1] = -1; },
            x.scratch());
  EXPECT_EQ(rt.acquire(x.read())->charges[2], 20);
}

TEST_F(UserLayout, ClaimsEachOfItsRegions) {
  EXPECT_TRUE(throws_error([&] { rt.data(charges[1]); }, {"overlap"}));
}

}  // namespace
}  // namespace plait::test
