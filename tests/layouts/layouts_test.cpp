// N-D arrays and CSR matrices.
#include <cstring>
#include <numeric>
#include <vector>

#include <plait/plait.hpp>

#include "layouts/kernels.hpp"
#include "support/checks.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

// Cuts are compared byte by byte.
static_assert(std::has_unique_object_representations_v<ArrayView<char, 1>>);
static_assert(std::has_unique_object_representations_v<CsrView<float, std::int16_t>>);
static_assert(sizeof(ArrayView<char, 6>) == max_view_bytes);

template <class View>
std::vector<Region> regions_of(View view) {
  std::vector<Region> regions;
  Layout<View>::regions(view, [&](const Region& region) { regions.push_back(region); });
  return regions;
}

/// Pointers count as numbers.
template <class View>
std::vector<std::uint64_t> arguments_of(View view) {
  std::vector<std::uint64_t> arguments;
  Layout<View>::arguments(view, [&](auto argument) {
    static_assert(sizeof(decltype(argument)) == 8);
    std::memcpy(&arguments.emplace_back(), &argument, 8);
  });
  return arguments;
}

std::uint64_t address(const void* pointer) { return reinterpret_cast<std::uintptr_t>(pointer); }

std::vector<int> counting(std::size_t size) {
  std::vector<int> numbers(size);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Rows 1 and 4 are empty.
struct SparseArrays {
  std::vector<double> values{1, 2, 3, 4, 5, 6};
  std::vector<int> columns{0, 3, 1, 0, 2, 3};
  std::vector<int> pointers{0, 2, 2, 3, 6, 6};
  CsrView<double> view() { return {values.data(), columns.data(), pointers.data(), 5, 4}; }
};

TEST(Arrays, HaveTheirFirstIndexContiguous) {
  auto memory = counting(200);
  const ArrayView dense(memory.data(), {2, 3, 4});
  EXPECT_EQ(dense(1, 2, 3), 1 + 2 * 2 + 3 * 6);
  const BlockView<const int> padded = ArrayView(memory.data(), {2, 3, 4}, {5, 40});
  EXPECT_EQ(padded(1, 2, 3), 1 + 2 * 5 + 3 * 40);
  EXPECT_EQ(padded.block({1, 1, 2}, {1, 2, 2})(0, 1, 1), padded(1, 2, 3));
  EXPECT_EQ(arguments_of(padded),
            (std::vector<std::uint64_t>{address(memory.data()), 2, 3, 4, 5, 40}));
}

TEST(Arrays, TakeAsFewRegionsAsTheirGapsAllow) {
  auto memory = counting(4 * 5 * 6 * 7);
  const ArrayView whole(memory.data(), {4, 5, 6, 7});
  const auto count = [&](const std::size_t(&sizes)[4]) {
    return regions_of(whole.block({}, sizes)).size();
  };
  EXPECT_EQ(count({4, 5, 6, 7}), 1U);
  EXPECT_EQ(count({2, 5, 6, 7}), 1U);
  EXPECT_EQ(count({4, 2, 6, 7}), 1U);
  EXPECT_EQ(count({2, 1, 6, 7}), 1U);
  EXPECT_EQ(count({2, 5, 3, 7}), 7U);
  EXPECT_EQ(count({2, 2, 3, 7}), 21U);
  EXPECT_EQ(count({2, 0, 3, 7}), 0U);
}

TEST(Arrays, PackEveryBoxInIndexOrder) {
  auto memory = counting(81);
  const ArrayView whole(memory.data(), {3, 3, 3, 3});
  for (std::size_t shape = 0; shape < 81; ++shape) {
    const std::size_t first[] = {shape % 3, shape / 3 % 3, shape / 9 % 3, shape / 27};
    const auto box = whole.block(first, {3 - first[0], 3 - first[1], 3 - first[2], 3 - first[3]});
    std::vector<int> packed(box.size(), -1);
    for (const Region& region : regions_of(box))
      for (std::size_t run = 0; run < region.count; ++run)
        std::memcpy(&packed.at((region.offset + run * region.bytes) / sizeof(int)),
                    static_cast<const char*>(region.data) + run * region.pitch, region.bytes);
    std::vector<int> inside;
    for (const std::size_t n : memory)
      if (n % 3 >= first[0] && n / 3 % 3 >= first[1] && n / 9 % 3 >= first[2] && n / 27 >= first[3])
        inside.push_back(static_cast<int>(n));
    EXPECT_EQ(packed, inside) << "shape " << shape;
  }
}

TEST(Arrays, CutIntoBlocksWithSmallerOnesAtTheEdges) {
  auto memory = counting(5 * 4 * 3);
  Runtime rt({.cpu_workers = 1});
  const auto array = rt.data(ArrayView(memory.data(), {5, 4, 3}));
  const auto parts = blocks(array, {2, SIZE_MAX, 2});
  std::vector<std::pair<int, std::size_t>> starts_and_sizes;
  starts_and_sizes.reserve(parts.size());
  for (const auto& part : parts)
    starts_and_sizes.emplace_back(*part.view().data, part.view().size());
  EXPECT_EQ(starts_and_sizes,
            (decltype(starts_and_sizes){{0, 16}, {2, 16}, {4, 8}, {40, 8}, {42, 8}, {44, 4}}));

  parts[3].named("kept");
  EXPECT_EQ(blocks(array, {2, 4, 2})[3].name(), "kept");
  EXPECT_TRUE(throws_error([&] { (void)blocks(array, {2, 2}); }, {"above zero"}));
  EXPECT_TRUE(blocks(rt.data_like(BlockView<int>(nullptr, {2, 0, 2})), {1, 1, 1}).empty());
}

TEST(Arrays, OfOneAndOfSixDimensionsReduce) {
  Runtime rt({.cpu_workers = 2});
  const auto check = [&](auto shape) {
    const auto sums = rt.data_like(shape).reduce_with(0, std::plus{});
    const auto count_up = [](decltype(shape) a) {
      for (std::size_t n = 0; n < a.size(); ++n) a.data[n] += static_cast<int>(n);
    };
    for (int task = 0; task < 3; ++task) rt.submit(count_up, sums.reduce());
    const auto result = rt.acquire(sums.read());
    for (std::size_t n = 0; n < shape.size(); ++n) EXPECT_EQ(result->data[n], 3 * n);
  };
  check(ArrayView<int, 1>(nullptr, {7}));
  check(ArrayView<int, 6>(nullptr, {2, 3, 1, 2, 3, 2}));
}

TEST(SparseMatrices, AlignEachArrayOfAPackedCopy) {
  SparseArrays matrix;
  const auto block = matrix.view().row_block(2, 2);
  using L = Layout<CsrView<double>>;
  std::vector<double> packed(L::bytes(block) / sizeof(double));
  const std::uint64_t start = address(packed.data());
  EXPECT_EQ(L::bytes(block), 2048 + 2 * sizeof(int));
  EXPECT_EQ(arguments_of(L::place(block, packed.data())),
            (std::vector<std::uint64_t>{start, start + 1024, start + 2048, 2, 4, 4, 2, 2}));
}

TEST(SparseMatrices, MayStartWithinTheirArrays) {
  SparseArrays matrix;
  const CsrView<const double> tail(matrix.values.data(), matrix.columns.data(), &matrix.pointers[3],
                                   2, 4);
  EXPECT_EQ(tail.nonzeros, 3U);
  EXPECT_EQ(tail.values[tail.row_begin(0)], 4);
  EXPECT_EQ(tail.columns[tail.row_end(0) - 1], 3);
  EXPECT_EQ(tail.row_begin(1), tail.row_end(1));
}

TEST(SparseMatrices, CutIntoBlocksThatLineUpWithSplit) {
  SparseArrays matrix;
  Runtime rt({.cpu_workers = 1});
  const auto a = rt.data(matrix.view());
  const auto x = rt.vector<double>(5);
  for (const std::size_t count : {1, 2, 5, 8}) {
    const auto parts = row_blocks(a, count);
    const auto pieces = x.split(count);
    ASSERT_EQ(parts.size(), count);
    for (std::size_t i = 0; i < count; ++i) {
      EXPECT_EQ(parts[i].view().rows, pieces[i].size());
      EXPECT_EQ(parts[i].view().first_row, pieces[i].view().data() - x.view().data());
    }
  }
  EXPECT_TRUE(throws_error([&] { (void)row_blocks(a, 0); }, {"at least one"}));
}

TEST(SparseMatrices, RefuseWhatWouldLoseTheirPattern) {
  SparseArrays matrix;
  Runtime rt({.cpu_workers = 1});
  const auto whole = rt.data(matrix.view()).reduce_by([](auto) {}, [](auto, auto) {});
  for (const auto& a : {whole, row_blocks(whole, 2)[1]}) {
    for (const auto access : {a.write(), a.scratch(), a.reduce()})
      EXPECT_TRUE(throws_error([&] { rt.submit([](auto) {}, access); }, {"pattern"}));
    EXPECT_TRUE(throws_error([&] { a.invalidate(); }, {"pattern"}));
  }
  EXPECT_EQ(rt.acquire(whole.read())->values[5], 6);
}

class Layouts : public OnHardware {
 protected:
  /// Goes round the CPU and the devices, starting with a device.
  template <class View>
  void stamp_somewhere(Testbed& bed, Access<View, true> access) {
    const Kernel kernel(
        "stamp", [](View view) { stamp(view); },
        sim::impl([](sim::Context& context, View view) { context.enqueue([=] { stamp(view); }); }),
        PLAIT_CUDA_IMPL(stamp_cuda<View>));
    const int index = turn_++ % (bed.device_count() + 1);
    bed.runtime().submit({.on = index == bed.device_count() ? cpu : bed.device(index)}, kernel,
                         access);
  }

 private:
  int turn_ = 0;
};

TEST_P(Layouts, AnArrayAndItsBlocksInTurnGiveTheSequentialResult) {
  auto memory = counting(200);
  auto expected = memory;
  const auto view_of = [](int* data) { return ArrayView(data, {5, 4, 3}, {6, 50}); };
  Testbed bed(GetParam());
  const auto whole = bed.runtime().data(view_of(memory.data()));
  const auto use = [&](const Array<int, 3>& part) {
    stamp_somewhere(bed, part.update());
    BlockView<int> model = part.view();
    model.data = expected.data() + (model.data - memory.data());
    stamp(model);
  };
  use(whole);
  for (const auto& part : blocks(whole, {2, 3, 2})) {
    use(part);
    for (const auto& layer : blocks(part, {2, 3, 1})) use(layer);
  }
  use(whole);
  bed.runtime().wait();
  EXPECT_EQ(memory, expected);
}

TEST_P(Layouts, AnArrayWithGapsReducesElementByElement) {
  auto memory = counting(200);
  auto expected = memory;
  Testbed bed(GetParam());
  const auto sums = bed.runtime().data(ArrayView(memory.data(), {5, 4, 3}, {6, 50}));
  sums.reduce_with(0, std::plus{});
  for (int task = 0; task < 7; ++task) {
    stamp_somewhere(bed, sums.reduce());
    stamp(ArrayView(expected.data(), {5, 4, 3}, {6, 50}));
  }
  bed.runtime().wait();
  EXPECT_EQ(memory, expected);
}

TEST_P(Layouts, ASparseMatrixAndItsRowBlocksInTurnGiveTheSequentialResult) {
  SparseArrays matrix;
  Testbed bed(GetParam());
  const auto whole = bed.runtime().data(matrix.view());
  stamp_somewhere(bed, whole.update());
  for (const auto& part : row_blocks(whole, 7)) stamp_somewhere(bed, part.commute());
  for (const auto& half : row_blocks(whole, 2))
    for (const auto& part : row_blocks(half, 2)) stamp_somewhere(bed, part.update());
  bed.runtime().wait();
  EXPECT_EQ(matrix.values, (std::vector<double>{1, 92, 633, 904, 965, 996}));
  EXPECT_EQ(matrix.columns, SparseArrays().columns);
  EXPECT_EQ(matrix.pointers, SparseArrays().pointers);
}

INSTANTIATE_TEST_SUITE_P(On, Layouts,
                         testing::Values(Hardware::cpu, Hardware::two_sims, Hardware::cuda),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test
