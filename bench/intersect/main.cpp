// Times the intersection of two arrays on one core and on a GPU, beside its peers.
#include <fmt/format.h>

#include <string>
#include <vector>

#include "common/program.hpp"
#include "common/timing.hpp"
#include "intersect/gpu.hpp"
#include "intersect/kernels/arrays.hpp"
#include "intersect/lists.hpp"
#include "intersect/peers.hpp"
#include "intersect/tasks.hpp"
#include "rows/row.hpp"

namespace bench {
namespace {

const plait::intersect::Simd* chosen_simd = nullptr;

template <class Key>
std::size_t by_plait(std::span<const Key> a, std::span<const Key> b, Key* out) {
  return plait::intersect::intersect(plait::intersect::Mode::common, a, b, out, *chosen_simd);
}

/// Reports a row. Short lists come in many pairs, and each run has new ones, or the branch
/// predictor would learn them.
template <class Key>
void compare(const std::string& what, const Shape& shape, std::size_t runs, bool standard_only) {
  std::vector<Lists<Key>> pairs(std::max<std::size_t>(1, (1 << 20) / shape.a));
  std::uint64_t seed = 0;
  std::vector<decltype(&standard<Key>)> methods{by_plait<Key>, standard<Key>};
  if (!standard_only) methods.insert(methods.end(), {merging<Key>, galloping<Key>});
  std::vector<std::vector<double>> seconds(methods.size());
  std::vector<Key> expected;
  std::vector<Key> out(pairs.size() * shape.b);
  for (std::size_t run = 0; run < runs; ++run) {
    if (run == 0 || pairs.size() > 1)
      for (auto& pair : pairs) pair = make_lists<Key>(shape, ++seed);
    for (std::size_t method = 0; method < methods.size(); ++method) {
      // Each method starts with the caches as a merge leaves them, not as another search does.
      for (const auto& pair : pairs)
        example::require(std::ranges::is_sorted(pair.a), "a list is not sorted");
      std::size_t count = 0;
      seconds[method].push_back(example::seconds([&] {
        for (const auto& pair : pairs) count += methods[method](pair.a, pair.b, out.data() + count);
      }));
      const auto result = std::span(out).first(count);
      if (method == 0) expected.assign(result.begin(), result.end());
      example::require(std::ranges::equal(result, expected), "the results differ");
      std::ranges::fill(result, 0);
    }
  }
  const auto ms = [&](std::size_t method) { return 1e3 * example::median(seconds[method]); };
  Row row{what, ms(0), "ms", {{"std::set_intersection", ms(1)}}};
  if (standard_only)
    row.target = times(12);
  else
    row.peers.insert(row.peers.end(), {{"Merging", ms(2)}, {"Galloping", ms(3)}});
  report(row);
}

void compare_overlaps(std::size_t size, std::size_t runs) {
  for (const double overlap : {0.01, 0.1, 0.5, 0.75, 0.9, 1.0})
    compare<std::uint32_t>(fmt::format("Intersecting on one core: overlap {:g}%", 100 * overlap),
                           {size, size, overlap}, runs, true);
}

void compare_widths(const std::string& what, const Shape& shape, std::size_t runs) {
  compare<std::uint32_t>(what + ", 32 bits", shape, runs, false);
  compare<std::uint64_t>(what + ", 64 bits", shape, runs, false);
}

void compare_ratios(std::size_t size, std::size_t runs) {
  for (const unsigned repeats : {1, 4})
    for (const std::size_t ratio : {1, 10, 100, 1000, 100'000})
      compare_widths(fmt::format("Intersecting unequal lists: {} to 1{}", ratio,
                                 repeats == 1 ? "" : ", 4 copies"),
                     {size, std::max<std::size_t>(size / ratio, 1), 0.5, repeats}, runs);
}

void compare_runs(std::size_t size, std::size_t runs) {
  for (const std::size_t ratio : {1, 100})
    for (const unsigned length : {30, 300, 10'000}) {
      const auto what = fmt::format("Intersecting runs: {} to 1, {}", ratio, length);
      compare_widths(what + " copies", {size, size / ratio, 0.5, length}, runs);
      compare_widths(what + " in a cluster", {size, size / ratio, 0.1, 1, length}, runs);
    }
}

void compare_short_lists(std::size_t runs) {
  for (const Shape& shape : {Shape{4, 4, 0.5}, Shape{20, 20, 0.5}, Shape{100, 100, 0.5},
                             Shape{100, 3, 0.5}, Shape{10'000, 1, 0.5}})
    compare_widths(fmt::format("Intersecting short lists: {} and {}", shape.a, shape.b), shape,
                   5 * runs);
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  std::size_t size = 1 << 24;
  std::size_t long_size = 1 << 27;
  std::size_t runs = 3;
  std::vector<std::string> tables{"overlaps", "ratios", "runs", "short", "shapes", "cores", "gpu"};
  const auto versions = plait::intersect::simd_versions();
  std::vector<std::string> names;
  names.reserve(versions.size());
  for (const auto& version : versions) names.emplace_back(version.name);
  std::string simd = names.front();

  example::Program program("Times the intersection of sorted arrays beside its peers.");
  program.number("-n", size, "Elements of the longer list on one core", 100, 1 << 27);
  program.number("--long", long_size, "Elements of each list on all cores or a GPU", 1, 1 << 28);
  program.number("--runs", runs, "Runs on one core, of which the median counts");
  program.some_of("--tables", tables, "What to measure; shapes is runs and short");
  program.one_of("--simd", simd, names, "The instruction set");
  return program.run(argc, argv, [&] {
    bench::chosen_simd = versions[std::ranges::find(names, simd) - names.begin()].code;
    const auto wants = [&](const char* table) { return std::ranges::count(tables, table) != 0; };
    if (wants("overlaps")) bench::compare_overlaps(size, runs);
    if (wants("ratios")) bench::compare_ratios(size, runs);
    if (wants("runs") || wants("shapes")) bench::compare_runs(size, runs);
    if (wants("short") || wants("shapes")) bench::compare_short_lists(runs);
    if (wants("cores")) bench::time_on_all_cores(long_size);
#if PLAIT_HAS_CUDA
    if (wants("gpu")) bench::compare_on_gpu(long_size);
#endif
  });
}
