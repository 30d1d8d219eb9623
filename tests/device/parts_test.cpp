// Changes between a whole and its parts that stay on a device.
#include <algorithm>
#include <functional>
#include <mutex>
#include <numeric>
#include <utility>
#include <vector>

#include <plait/plait.hpp>

#include "property/random.hpp"
#include "property/seeds.hpp"
#include "runtime/core.hpp"
#include "support/checks.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

class PartsOnADevice : public testing::Test {
 protected:
  [[nodiscard]] long transfers() const { return machine.uploads.get() + machine.downloads.get(); }

  Values buffer = Values(64, 1);
  Testbed bed{Hardware::one_sim};
  Runtime& rt = bed.runtime();
  sim::Machine& machine = bed.machine();
  Place gpu = sim::device();
  Vector<Word> x = rt.data(std::span(buffer));
  std::vector<Vector<Word>> quarters = x.split(4);
};

TEST_F(PartsOnADevice, TakeTurnsWithTheirWholeAndOtherCutsWithoutTheHost) {
  const auto halves = x.split(2);
  const auto nested = quarters[3].split(2);
  for (int round = 0; round < 5; ++round) {
    bed.add(gpu, x, 1);
    for (const auto& part : quarters) bed.add(gpu, part, 10);
    bed.submit({.on = gpu}, {}, {{x, Mode::read}});
    for (const auto& part : halves) bed.add(gpu, part, 100);
    bed.add(gpu, nested[1], 1000);
  }
  bed.add(gpu, x, 0);
  rt.wait();
  for (std::size_t i = 0; i < buffer.size(); ++i) EXPECT_EQ(buffer[i], i < 56 ? 556U : 5556U) << i;
  EXPECT_EQ(transfers(), 2);
}

TEST_F(PartsOnADevice, AreNotCopiedThereForATaskOnTheHost) {
  for (const auto& part : quarters) bed.add(gpu, part, 1);
  bed.add(cpu, x, 1);
  bed.add(gpu, x, 1);
  bed.add(cpu, quarters[0], 0);
  rt.wait();
  EXPECT_EQ(buffer, Values(64, 4));
  EXPECT_EQ(machine.copies.get(), 0);
}

TEST_F(PartsOnADevice, ComeBackOnlyOnceIfBothSidesAreRead) {
  bed.add(gpu, x, 1);
  bed.submit({.on = gpu}, {}, {{quarters[0], Mode::read}});
  EXPECT_EQ(bed.values(quarters[1]), Values(16, 2));
  EXPECT_EQ(bed.values(x), Values(64, 2));
  rt.wait();
  EXPECT_EQ(transfers(), 2);
}

TEST_F(PartsOnADevice, AreLostWithTheDeviceThatHasTheirWhole) {
  bed.add(gpu, x, 1);
  bed.submit({.on = gpu}, {}, {{quarters[0], Mode::read}});
  rt.drain();
  machine.fail();
  EXPECT_TRUE(throws_task_error([&] { bed.values(quarters[1]); }));
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"the simulated device has failed"}));
}

TEST(PartsWithoutRoom, GoThroughTheHost) {
  Values buffer(64, 1);
  Testbed bed(Hardware::one_sim, {.cpu_workers = 2, .device_memory = 96 * sizeof(Word)});
  const auto x = bed.runtime().data(std::span(buffer));
  for (int round = 0; round < 3; ++round) {
    bed.add(bed.device(), x, 1);
    for (const auto& part : x.split(4)) bed.add(bed.device(), part, 1);
  }
  bed.runtime().wait();
  EXPECT_EQ(buffer, Values(64, 7));
  EXPECT_EQ(bed.machine().copies.get(), 0);
}

// No kernel waits for the uploads here. One that outlasted the wait would read freed memory.
TEST(PartsOnTheHost, AreLeftAloneAfterAWaitEvenIfTheTaskOnTheirWholeIsSkipped) {
  constexpr std::size_t parts = 512;
  constexpr std::size_t part_size = 1024;
  Testbed bed(Hardware::one_sim);
  Runtime& rt = bed.runtime();
  const Group skipped = rt.group();
  rt.cancel(skipped);
  Values buffer(parts * part_size, 1);
  const auto x = rt.data(std::span(buffer));
  bed.add(bed.device(), x.split(parts).front(), 1);
  rt.drain();
  bed.submit({.on = bed.device(), .group = skipped}, {}, {{x, Mode::read}});
  rt.wait();

  detail::Coherence& coherence = x.read().use.node->core->executor.coherence;
  const std::lock_guard lock(coherence.lock);
  EXPECT_EQ(bed.machine().uploads.get(), parts);
  EXPECT_EQ(coherence.site(0).timeline.finished(detail::upload_queue), parts);
  EXPECT_EQ(std::accumulate(buffer.begin(), buffer.end(), Word{0}), buffer.size() + part_size);
}

/// A strided matrix with several cuts, two levels deep, and a model of each piece.
struct CutMatrix {
  CutMatrix(Runtime& runtime, Random& random) : ld(rows + random.below(3)), model(ld * cols) {
    std::iota(model.begin(), model.end(), 0);
    buffer = model;
    pieces.push_back(runtime.data(MatrixView(buffer.data(), rows, cols, ld)));
    pieces.front().reduce_with(0, std::plus{});
    recut(random);
  }

  /// Keeps some of the pieces, and adds new ones.
  void recut(Random& random) {
    pieces.resize(random.between(1, std::min<std::size_t>(pieces.size(), 8)));
    for (int cut = 0; cut < 4; ++cut) {
      const Matrix<Word> parent = cut < 2 ? pieces.front() : random.element_of(pieces);
      const MatrixView<Word> view = parent.view();
      for (const auto& tile : parent.tile(random.between((view.rows + 2) / 3, view.rows),
                                          random.between((view.cols + 1) / 2, view.cols)))
        pieces.push_back(tile);
    }
  }

  std::vector<Word*> model_of(const Matrix<Word>& piece) {
    const MatrixView<Word> view = piece.view();
    std::vector<Word*> words;
    for (std::size_t j = 0; j < view.cols; ++j)
      for (std::size_t i = 0; i < view.rows; ++i)
        words.push_back(model.data() + (&view(i, j) - buffer.data()));
    return words;
  }

  static constexpr std::size_t rows = 9;
  static constexpr std::size_t cols = 6;
  std::size_t ld;
  Values model;
  Values buffer;
  std::vector<Matrix<Word>> pieces;
};

/// Unlike the general random programs, this keeps nearly all tasks on one device. Each value that
/// it gets must be right. A failure is thrown by the next wait for all tasks.
void use_random_cuts(Testbed& bed, Random& random) {
  Runtime& rt = bed.runtime();
  CutMatrix matrix(rt, random);
  bool is_failure_due = false;
  const auto check = [&](const Matrix<Word>& data, const Values& expected) {
    Values got;
    if (throws_task_error([&] { got = bed.values(data); })) {
      is_failure_due = true;
    } else {
      EXPECT_EQ(got, expected);
    }
  };
  std::vector<std::pair<Matrix<Word>, Values>> readings;
  const auto check_readings = [&] {
    for (const auto& [reading, expected] : std::exchange(readings, {})) check(reading, expected);
  };
  for (Word step = 1; step <= 60; ++step) {
    SCOPED_TRACE(step);
    if (random.one_in(40)) matrix.recut(random);
    if (random.one_in(40)) {
      check_readings();
      rt.wait();
      ASSERT_EQ(matrix.buffer, matrix.model);
      for (Word& word : matrix.model) ++word;
      std::ranges::copy(matrix.model, matrix.buffer.begin());
    }
    const Matrix<Word> piece = random.element_of(matrix.pieces);
    const std::vector<Word*> words = matrix.model_of(piece);
    Values expected;
    for (const Word* word : words) expected.push_back(*word);
    const Place place =
        random.one_in(8) ? random.among({cpu, Place{}, bed.device()}) : bed.device(0);
    if (random.one_in(10)) {
      check(piece, expected);
    } else if (random.one_in(10)) {
      piece.prefetch(bed.device(0));
    } else if (random.one_in(2)) {
      readings.emplace_back(rt.matrix<Word>(piece.view().rows, piece.view().cols), expected);
      bed.copy(place, piece, readings.back().first);
    } else if (random.one_in(4)) {
      bed.fill(place, piece, step);
      for (Word* word : words) *word = step;
    } else {
      bed.add(place, piece, step,
              random.one_in(4) ? random.among({Mode::commute, Mode::reduce}) : Mode::update);
      for (Word* word : words) *word += step;
    }
  }
  check_readings();
  if (random.one_in(2)) matrix.pieces.clear();
  const Values after_the_drop = matrix.pieces.empty() ? matrix.buffer : matrix.model;
  rt.wait();
  EXPECT_FALSE(is_failure_due);
  EXPECT_EQ(after_the_drop, matrix.model);
  EXPECT_EQ(matrix.buffer, matrix.model);
}

Config with_random_room(Random& random) {
  return {.cpu_workers = 2,
          .device_memory = random.among<std::size_t>({0, 0, 120, 200}) * sizeof(Word)};
}

using RandomCuts = OnHardware;

TEST_P(RandomCuts, GiveTheSequentialResult) {
  for_each_seed(25, [](std::uint64_t seed) {
    Random random(seed);
    Testbed bed(GetParam(), with_random_room(random), seed);
    use_random_cuts(bed, random);
  });
}

TEST(RandomCutsOnAFailingDevice, GiveTheRightValueOrAnError) {
  for_each_seed(25, [](std::uint64_t seed) {
    using enum sim::Call;
    Random random(seed);
    Testbed bed(random.among({Hardware::one_sim, Hardware::two_sims}), with_random_room(random),
                seed);
    bed.machine().refuse(random.among({allocate, upload, download, copy, copy, record, wait}),
                         static_cast<long>(random.below(60)));
    try {
      use_random_cuts(bed, random);
    } catch (const TaskError& error) {
      EXPECT_TRUE(mentions(error.what(), {"the simulated call has failed"}));
    }
  });
}

INSTANTIATE_TEST_SUITE_P(, RandomCuts,
                         testing::Values(Hardware::one_sim, Hardware::two_sims, Hardware::cuda,
                                         Hardware::opencl),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace plait::test
