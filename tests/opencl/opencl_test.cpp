// What is particular to OpenCL. These run on any device; the shared device tests need PoCL.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <atomic>
#include <future>
#include <numeric>
#include <random>
#include <vector>

#include <plait/opencl.hpp>
#include <plait/plait.hpp>

#include "device/device.hpp"
#include "support/checks.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

/// Two arrays, the second of which starts `gap` bytes into a packed copy.
struct TwoArrays {
  MatrixView<Word> first;
  MatrixView<Word> second;
  std::size_t gap;
};

}  // namespace
}  // namespace plait::test

template <>
struct plait::Layout<plait::test::TwoArrays> {
  using View = test::TwoArrays;
  using Const = View;
  using Part = Layout<MatrixView<test::Word>>;
  static std::size_t bytes(View view) { return view.gap + Part::bytes(view.second); }
  static View place(View view, void* memory) {
    return {Part::place(view.first, memory),
            Part::place(view.second, static_cast<char*>(memory) + view.gap), view.gap};
  }
  static void regions(View view, auto&& emit) {
    Part::regions(view.first, emit);
    Part::regions(view.second, [&](Region region) {
      region.offset = view.gap;
      emit(region);
    });
  }
  static void arguments(View view, auto&& emit) {
    emit(view.first);
    emit(view.second);
  }
};

namespace plait::test {
namespace {

using detail::first_compute_queue;

constexpr const char* kernels = R"(
kernel void blend(global const ulong* a, ulong a_rows, ulong a_cols, ulong a_ld,
                global ulong* b, ulong rows, ulong cols, ulong ld) {
  for (ulong j = 0; j < cols; ++j)
    for (ulong i = 0; i < rows; ++i) b[i + j * ld] = 3 * b[i + j * ld] + a[i + j * a_ld];
}
kernel void store(global ulong* x, ulong value) { *x = value; }
__attribute__((reqd_work_group_size(4, 1, 1)))
kernel void in_fours(global ulong* x) { if (get_global_id(0) == 0) *x = get_local_size(0); }
kernel void wants_local(local ulong* x) { *x = 0; }
)";

void mix_on_cpu(MatrixView<const Word> a, MatrixView<Word> b) {
  for (std::size_t j = 0; j < b.cols; ++j)
    for (std::size_t i = 0; i < b.rows; ++i) b(i, j) = 3 * b(i, j) + a(i, j);
}

/// Holds a queue up until it is opened.
class QueueGate {
 public:
  QueueGate() = default;
  QueueGate(const QueueGate&) = delete;
  QueueGate& operator=(const QueueGate&) = delete;
  ~QueueGate() { clReleaseEvent(event_); }

  void close(opencl::Context& context) {
    cl_event event = clCreateUserEvent(context.context(), nullptr);
    opencl::check(clEnqueueBarrierWithWaitList(context.queue(), 1, &event, nullptr));
    event_ = event;
  }
  void close(detail::Device& device, detail::Queue queue) {
    const auto run = [](void* self, void* const* /*views*/, void* context) {
      static_cast<QueueGate*>(self)->close(*static_cast<opencl::Context*>(context));
    };
    device.launch(queue, {opencl::backend, run}, this, nullptr);
  }
  void open() { opencl::check(clSetUserEventStatus(event_, CL_COMPLETE)); }

 private:
  std::atomic<cl_event> event_ = nullptr;
};

class OpenCl : public testing::Test {
 protected:
  void SetUp() override {
    if (found.devices.empty()) GTEST_SKIP() << found.why_absent;
  }

  testing::AssertionResult fails(Words words) {
    return throws_task_error([&] { rt.wait(); }, words);
  }

  const BackendInfo found = probe(opencl::backend());
  const opencl::Program program{kernels};
  const TaskOptions on_first{.on = opencl::device(0)};
  Runtime rt{{.cpu_workers = 2}};
};

TEST_F(OpenCl, DescribesItsDevices) {
  for (const DeviceInfo& device : found.devices) {
    EXPECT_FALSE(device.name.empty());
    EXPECT_EQ(device.name.find('\0'), std::string::npos);
    EXPECT_GT(device.memory, 0U);
    if (device.name.starts_with("NVIDIA")) {
      EXPECT_FALSE(device.is_cpu);
      EXPECT_EQ(device.bus_id.size(), std::string("0000:3b:00").size());
    }
  }
  EXPECT_EQ(rt.start(opencl::backend()), found.devices.size());
}

TEST_F(OpenCl, AnImplementationGetsTheQueueAndItsBuffers) {
  Values buffer(8, 1);
  const auto fill_tail = opencl::impl([](opencl::Context& context, std::span<Word> all, Word word) {
    const auto [memory, offset] = context.locate(all.data() + 5);
    opencl::check(clEnqueueFillBuffer(context.queue(), memory, &word, sizeof(word), offset,
                                      3 * sizeof(word), 0, nullptr, nullptr));
  });
  rt.submit(on_first, fill_tail, rt.data(std::span(buffer)).update(), Word{7});
  rt.wait();
  EXPECT_EQ(buffer, (Values{1, 1, 1, 1, 1, 7, 7, 7}));
}

TEST_F(OpenCl, AFailedCallFailsItsTaskByName) {
  rt.submit(on_first, opencl::impl([](opencl::Context&) { opencl::check(clFlush(nullptr)); }));
  EXPECT_TRUE(fails({"CL_INVALID_COMMAND_QUEUE"}));
}

TEST_F(OpenCl, PointersAndValuesCannotBeMixedUp) {
  Word on_host = 0;
  const auto x = rt.variable<Word>();
  const auto y = rt.variable(Word{1});
  rt.submit(on_first, program.kernel("store"), Word{1}, Word{2});
  EXPECT_TRUE(fails({"parameter 1 (ulong* x) is a pointer"}));
  rt.submit(on_first, program.kernel("store"), x.write(), y.read());
  EXPECT_TRUE(fails({"parameter 2 (ulong value) is a value"}));
  rt.submit(on_first, program.kernel("store"), &on_host, Word{2});
  EXPECT_TRUE(fails({"does not lie in the task's data"}));
  rt.submit(on_first, program.kernel("wants_local"), x.write());
  EXPECT_TRUE(fails({"__local"}));
}

TEST_F(OpenCl, AnInnerArrayIsReachedIfItIsAligned) {
  Values first{1, 2, 3, 4};
  Values second{10, 20, 99, 30, 40};
  const auto mix_with_gap = [&](std::size_t gap) {
    const auto both = rt.data(TwoArrays{{first.data(), 2, 2}, {second.data(), 2, 2, 3}, gap});
    for (int i = 0; i < 2; ++i) rt.submit(on_first, program.kernel("blend"), both.update());
    rt.wait();
  };
  mix_with_gap(1024);
  EXPECT_EQ(second, (Values{94, 188, 99, 282, 376}));
  EXPECT_TRUE(throws_task_error([&] { mix_with_gap(40); }, {"40 bytes", "align"}));
}

TEST_F(OpenCl, TheArraysOfOneHandleCanHaveBuffersThatDoNotOverlap) {
  Values words(2);
  const auto both = rt.data(TwoArrays{{words.data(), 1, 1}, {&words[1], 1, 1}, 1024});
  std::size_t bytes = 0;
  const auto measure = [&](opencl::Context& context, TwoArrays arrays) {
    opencl::check(clGetMemObjectInfo(context.buffer(arrays.first.data, sizeof(Word)), CL_MEM_SIZE,
                                     sizeof bytes, &bytes, nullptr));
  };
  rt.wait(rt.submit(on_first, opencl::impl(measure), both.read()));
  EXPECT_EQ(bytes, sizeof(Word));
}

TEST_F(OpenCl, TheGroupThatAKernelRequiresIsItsDefault) {
  const auto size = rt.variable<Word>();
  rt.submit(on_first, program.kernel("in_fours", {.items = {100}}), size.write());
  EXPECT_EQ(*rt.acquire(size.read()), 4U);
}

TEST_F(OpenCl, TilesWanderBetweenTheCpuAndDevicesWithLittleMemory) {
  constexpr std::size_t n = 24;
  constexpr std::size_t side = 6;
  std::mt19937_64 random(1);
  Values actual(n * n);
  for (Word& word : actual) word = random();
  Values expected = actual;
  const auto model = [&](std::size_t k) {
    return MatrixView(&expected[k % 4 * side + k / 4 * side * n], side, side, n);
  };

  Runtime runtime({.cpu_workers = 2, .device_memory = 5 * side * side * sizeof(Word)});
  const auto tiles = runtime.data(MatrixView(actual.data(), n, n)).tile(side, side);
  const Kernel mix("mix", mix_on_cpu, program.kernel("blend"));
  for (int task = 0; task < 1000; ++task) {
    const std::size_t from = random() % 16;
    const std::size_t to = random() % 16;
    const auto device = static_cast<int>(random() % found.devices.size());
    runtime.submit({.on = random() % 4 == 0 ? cpu : opencl::device(device)}, mix,
                   tiles(from % 4, from / 4).read(), tiles(to % 4, to / 4).update());
    mix_on_cpu(model(from), model(to));
  }
  runtime.wait();
  EXPECT_EQ(actual, expected);
}

TEST_F(OpenCl, TilesAndTheirWholeTakeTurnsOnADevice) {
  constexpr std::size_t rows = 23;
  constexpr std::size_t cols = 11;
  Values actual(rows * cols);
  std::iota(actual.begin(), actual.end(), 0);
  Values expected = actual;
  const auto whole = rt.data(MatrixView(actual.data(), rows, cols));
  for (const std::size_t tile_rows : {rows, std::size_t{5}, std::size_t{1}}) {
    rt.submit(on_first, program.kernel("blend"), whole.read(), whole.update());
    for (const auto& tile : whole.tile(tile_rows, 4))
      rt.submit(on_first, program.kernel("blend"), tile.read(), tile.update());
    for (Word& word : expected) word *= 16;
  }
  rt.wait();
  EXPECT_EQ(actual, expected);
}

TEST_F(OpenCl, AllocationFailsBeyondTheLargestBufferAndReusesWhatIsReleased) {
  const auto device = opencl::backend().open(0);
  EXPECT_EQ(device->allocate(found.devices[0].memory + 1), nullptr);
  void* const first = device->allocate(4096);
  ASSERT_NE(first, nullptr);
  EXPECT_NE(device->allocate(4096), first);
  device->release(first);
  EXPECT_EQ(device->allocate(4096), first);
}

TEST_F(OpenCl, NoCallWaitsForABusyQueue) {
  const Values source(1 << 17, 5);
  Values target(source.size());
  const std::size_t bytes = source.size() * sizeof(Word);
  QueueGate gate;
  const auto device = opencl::backend().open(0);
  gate.close(*device, first_compute_queue);
  auto calls = std::async(std::launch::async, [&] {
    void* const memory = device->allocate(bytes);
    device->wait(detail::upload_queue, device->record(first_compute_queue));
    device->upload({source.data(), bytes}, memory);
    device->wait(detail::download_queue, device->record(detail::upload_queue));
    device->download(memory, {target.data(), bytes});
    return device->record(detail::download_queue);
  });
  if (calls.wait_for(std::chrono::seconds(10)) != std::future_status::ready) {
    gate.open();
    FAIL() << "a call has blocked";
  }
  const detail::Event downloaded = calls.get();
  linger();
  EXPECT_FALSE(device->finished(downloaded));
  gate.open();
  ASSERT_TRUE(eventually([&] { return device->finished(downloaded); }));
  EXPECT_EQ(target, source);
}

TEST_F(OpenCl, TimersMeasureTheWorkBetweenThem) {
  QueueGate gate;
  const auto device = opencl::backend().open(0);
  const auto before = std::chrono::steady_clock::now();
  const detail::Event start = device->record_time(first_compute_queue);
  ASSERT_TRUE(eventually([&] { return device->finished(start); }));
  gate.close(*device, first_compute_queue);
  const detail::Event end = device->record_time(first_compute_queue);
  linger();
  gate.open();
  ASSERT_TRUE(eventually([&] { return device->finished(end); }));
  EXPECT_GE(device->between(start, end), std::chrono::milliseconds(15));
  EXPECT_LE(device->between(start, end), 2 * (std::chrono::steady_clock::now() - before));
}

}  // namespace
}  // namespace plait::test
