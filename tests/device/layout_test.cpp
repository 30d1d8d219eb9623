// Layouts of the user's: two separate arrays, and a list that is an array on devices.
#include <algorithm>
#include <list>
#include <vector>

#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/own_kernels.hpp"

namespace {

struct Particles {
  double* positions;
  int* charges;
  std::size_t count;
};

using plait::test::Word;

struct ListView {
  std::list<Word>* list;
};

}  // namespace

template <>
struct plait::Layout<ListView> {
  using Const = ListView;
  static std::size_t bytes(ListView view) { return view.list->size() * sizeof(Word); }
  static std::span<Word> place(ListView view, void* memory) {
    return {static_cast<Word*>(memory), view.list->size()};
  }
  static void pack(ListView view, void* memory) {
    std::ranges::copy(*view.list, static_cast<Word*>(memory));
  }
  static void unpack(const void* memory, ListView view) {
    std::copy_n(static_cast<const Word*>(memory), view.list->size(), view.list->begin());
  }
};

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

TEST_F(UserLayout, CanBeOwnedAndReduced) {
  const auto clear = [](Particles all) {
    std::fill_n(all.positions, all.count, 0);
    std::fill_n(all.charges, all.count, 0);
  };
  const auto total = rt.data_like(x.view()).reduce_by(clear, [](Particles into, Particles from) {
    for (std::size_t i = 0; i < into.count; ++i) into.charges[i] += from.charges[i];
  });
  for (int i = 0; i < 10; ++i)
    rt.submit([](Particles own) { own.charges[2] += 3; }, total.reduce());
  EXPECT_EQ(rt.acquire(total.read())->charges[2], 30);
  EXPECT_EQ(charges[2], 20);
}

class ConvertedLayout : public OnHardware {
 protected:
  using List = std::list<Word>;

  static Task add(Testbed& bed, Place on, const Data<ListView>& data, Word amount) {
    const auto on_cpu = [amount](ListView view) {
      for (Word& element : *view.list) element += amount;
    };
    const auto describe = [amount](std::span<Word> flat) {
      Operation operation{.recipe = {.constant = amount}};
      operation.add({flat.data(), flat.size(), 1}, Mode::update);
      return operation;
    };
    return submit_own(bed, {.on = on}, on_cpu, describe, data.update());
  }

  static void append(Testbed& bed, const Data<ListView>& data, std::size_t count) {
    bed.runtime().submit([count](ListView view) { view.list->resize(view.list->size() + count); },
                         data.update());
  }
};

TEST_P(ConvertedLayout, IsReadAndChangedOnAllSidesInTurn) {
  List list{1, 2, 3};
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(ListView{&list});
  const Place last = bed.device(bed.device_count() - 1);
  for (const Place place : {bed.device(0), last, cpu, last}) add(bed, place, x, 10);
  EXPECT_EQ(*bed.runtime().acquire(x.read())->list, (List{41, 42, 43}));
  add(bed, bed.device(0), x, 100);
  bed.runtime().wait();
  EXPECT_EQ(list, (List{141, 142, 143}));
}

TEST_P(ConvertedLayout, MayGrowAndShrinkOnTheHostBetweenDeviceTasks) {
  List list;
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(ListView{&list});
  List expected;
  for (const std::size_t count : {0, 1, 100, 3000}) {
    append(bed, x, count);
    add(bed, bed.device(0), x, 1);
    expected.resize(expected.size() + count);
    for (Word& element : expected) ++element;
  }
  bed.runtime().wait();
  EXPECT_EQ(list, expected);
  list = {5, 6};
  add(bed, bed.device(0), x, 1);
  bed.runtime().wait();
  EXPECT_EQ(list, (List{6, 7}));
}

TEST_P(ConvertedLayout, MayGrowWithinARecording) {
  List list;
  Testbed bed(GetParam());
  const auto x = bed.runtime().data(ListView{&list});
  const Recording body = bed.runtime().record([&] {
    append(bed, x, 1);
    add(bed, bed.device(0), x, 1);
  });
  for (int i = 0; i < 5; ++i) bed.runtime().launch(body);
  bed.runtime().wait();
  EXPECT_EQ(list, (List{5, 4, 3, 2, 1}));
}

TEST_P(ConvertedLayout, SurvivesEviction) {
  std::vector<List> lists(4, List(128));
  Testbed bed(GetParam(), {.cpu_workers = 2, .device_memory = 128 * sizeof(Word)});
  std::vector<Data<ListView>> handles;
  handles.reserve(lists.size());
  for (List& list : lists) handles.push_back(bed.runtime().data(ListView{&list}));
  for (Word i = 0; i < 12; ++i) add(bed, bed.device(), handles[i % 4], i % 4);
  handles.clear();
  for (Word k = 0; k < lists.size(); ++k) EXPECT_EQ(lists[k], List(128, 3 * k));
}

TEST_P(ConvertedLayout, HasNoPrivateCopies) {
  List list{1};
  Testbed bed(GetParam());
  const auto ignore = [](auto... /*views*/) {};
  const auto x = bed.runtime().data(ListView{&list}).named("list").reduce_by(ignore, ignore);
  for (const Mode mode : {Mode::reduce, Mode::scratch})
    EXPECT_TRUE(throws_error([&] { bed.runtime().submit(ignore, x.access(mode)); }, {"'list'"}));
}

INSTANTIATE_TEST_SUITE_P(, ConvertedLayout,
                         testing::Values(Hardware::two_sims, Hardware::cuda, Hardware::opencl),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test
