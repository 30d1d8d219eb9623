#include "intersect/tasks.hpp"

#include <fmt/format.h>

#include "common/program.hpp"
#include "common/timing.hpp"
#include "intersect/kernels/arrays.hpp"
#include "intersect/peers.hpp"
#include "rows/row.hpp"

namespace bench {
namespace {

/// Drawing every value would take far longer than the measurement, so a sixteenth is repeated.
Lists<Word> make_long_lists(Shape shape) {
  const std::size_t size = shape.a;
  shape.a = shape.b = size / 16 + 1;
  Lists<Word> lists = make_lists<Word>(shape);
  const Word period = std::max(lists.a.back(), lists.b.back());
  for (auto* list : {&lists.a, &lists.b}) {
    list->resize(size);
    for (std::size_t i = shape.a; i < size; ++i) (*list)[i] = (*list)[i - shape.a] + period;
  }
  return lists;
}

}  // namespace

void for_long_lists(std::size_t size, const std::function<void(const LongLists&)>& function) {
  for (const Shape& shape : {Shape{size, size, 0.01}, Shape{size, size, 0.5},
                             Shape{size, size, 0.9}, Shape{size, size, 0.5, 4}}) {
    LongLists lists{
        make_long_lists(shape),
        fmt::format("overlap {:g}%{}", 100 * shape.overlap, shape.repeats == 1 ? "" : ", 4 copies"),
        std::vector<Word>(size)};
    lists.common.resize(merging<Word>(lists.a, lists.b, lists.common.data()));
    function(lists);
  }
}

double warm_time(const std::function<void()>& run) {
  run();
  std::vector<double> times(15);
  for (double& time : times) time = 1e3 * example::seconds(run);
  return example::median(times);
}

double time_plait(plait::Runtime& rt, plait::Place place, const LongLists& lists, int calls) {
  const std::span expected(lists.common);
  const auto a = rt.data(std::span(lists.a));
  const auto b = rt.data(std::span(lists.b));
  const auto out = rt.vector<Word>(b.size());
  const auto count = rt.variable<std::uint64_t>();
  const double time = warm_time([&] {
    for (int i = 0; i < calls; ++i)
      plait::intersect::submit_intersection<Word>(rt, place, plait::intersect::Mode::common, a, b,
                                                  out, count);
    example::require(*rt.acquire(count.read()) == expected.size(), "Plait's count is wrong");
  });
  example::require(std::ranges::equal(rt.acquire(out.read())->first(expected.size()), expected),
                   "Plait's result is wrong");
  return time / calls;
}

void time_on_all_cores(std::size_t size) {
  plait::Runtime rt;
  for_long_lists(size, [&](const LongLists& lists) {
    report({"Intersecting on all cores: " + lists.name, time_plait(rt, plait::cpu, lists), "ms"});
  });
}

}  // namespace bench
