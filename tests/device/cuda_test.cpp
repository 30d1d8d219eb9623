// What only real CUDA can show.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <thread>
#include <vector>

#include <plait/cublas.hpp>
#include <plait/cusolver.hpp>
#include <plait/plait.hpp>

#include "cuda/current.hpp"
#include "support/checks.hpp"
#include "support/cuda_kernels.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

constexpr auto add = cuda::impl([](cuda::Context& context, MatrixView<Word> elements, Word amount) {
  enqueue_add(context, elements, amount);
});

/// A buffer that holds 0, 1, 2 and so on.
Values counting(std::size_t size) {
  Values values(size);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

class Cuda : public testing::Test {
 protected:
  void SetUp() override {
    if (!why_no_gpu().empty()) GTEST_SKIP() << why_no_gpu();
  }

  /// Sends the tiles of a matrix to the GPU and back, and then the whole.
  void check_round_trip(MatrixView<Word> shape, std::size_t tile, bool pin) {
    Values buffer = counting(shape.ld * shape.cols);
    std::optional<cuda::Pinned> pinned;
    if (pin) pinned.emplace(std::span(buffer));
    shape.data = buffer.data();
    const auto matrix = rt.data(shape);
    for (const auto& part : matrix.tile(tile, tile)) rt.submit(add, part.update(), Word{1});
    rt.wait();
    rt.submit(add, matrix.update(), Word{2});
    rt.wait();
    for (std::size_t i = 0; i < buffer.size(); ++i)
      ASSERT_EQ(buffer[i], i + (i % shape.ld < shape.rows ? 3 : 0)) << "element " << i;
  }

  void check_round_trips(bool pin) {
    constexpr std::size_t whole = SIZE_MAX;
    for (const std::size_t size : {1, 1000, 131'073, 6'000'001})
      check_round_trip({nullptr, size, 1}, whole, pin);
    check_round_trip({nullptr, 7, 5, 9}, 3, pin);
    check_round_trip({nullptr, 2100, 2100}, 70, pin);
    check_round_trip({nullptr, 2100, 1900, 2111}, 512, pin);
    check_round_trip({nullptr, 1, 300'000, 3}, whole, pin);
    check_round_trip({nullptr, 2'000'003, 3, 2'000'010}, whole, pin);
  }

  Word value = 1;
  Runtime rt{{.cpu_workers = 2}};
  Matrix<Word> x = rt.data(MatrixView(&value, 1, 1));
};

TEST(CudaProbe, ListsDevicesOrSaysWhyThereAreNone) {
  const BackendInfo info = probe(cuda::backend());
  EXPECT_NE(info.devices.empty(), info.why_absent.empty());
  for (const DeviceInfo& device : info.devices) EXPECT_GT(device.memory, 0U) << device.name;
}

TEST_F(Cuda, PageableMemoryOfAnySizeAndStrideArrivesIntact) { check_round_trips(false); }

TEST_F(Cuda, PinnedMemoryOfAnySizeAndStrideArrivesIntact) { check_round_trips(true); }

TEST_F(Cuda, PartlyPinnedMemoryArrivesIntact) {
  Values buffer(1 << 20, 1);
  const cuda::Pinned pinned(buffer.data(), buffer.size() / 2 * sizeof(Word));
  rt.submit(add, rt.data(MatrixView(buffer.data(), buffer.size(), 1)).update(), Word{1});
  EXPECT_EQ(std::ranges::count(buffer, 2), 1 << 20);
}

TEST_F(Cuda, AnErrorThatUserCodeHasHandledDoesNotFailTheNextTask) {
  const auto provoke = [] {
    void* memory = nullptr;
    EXPECT_EQ(cudaMalloc(&memory, std::size_t{1} << 60), cudaErrorMemoryAllocation);
  };
  provoke();
  rt.submit([&](MatrixView<Word> /*elements*/) { provoke(); }, x.update());
  rt.submit(add, x.update(), Word{1});
  rt.submit(cuda::impl([&](cuda::Context& /*context*/, MatrixView<Word> /*elements*/) {
              provoke();
              EXPECT_EQ(cudaGetLastError(), cudaErrorMemoryAllocation);
            }),
            x.update());
  rt.submit(add, x.update(), Word{1});
  rt.wait();
  EXPECT_EQ(value, 3U);
}

TEST_F(Cuda, AnErrorThatAThrowingTaskLeavesBehindDoesNotFailTheNextTask) {
  const auto give_up = cuda::impl([](cuda::Context& /*context*/) {
    if (cudaSetDevice(9999) != cudaSuccess) throw Error("no such device");
  });
  rt.start(cuda::backend());
  EXPECT_TRUE(throws_task_error([&] { rt.wait(rt.submit(give_up)); }, {"no such device"}));
  rt.submit(add, x.update(), Word{1});
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"no such device"}));
  EXPECT_EQ(value, 2U);
}

TEST_F(Cuda, ABadLaunchConfigurationFailsOnlyItsTask) {
  const auto too_wide = cuda::impl([](cuda::Context& context, MatrixView<Word> elements) {
    enqueue_add(context, elements, 1, 5000);
  });
  rt.submit(add, x.update(), Word{1});
  rt.wait();
  rt.submit({.name = "too wide"}, too_wide, rt.matrix<Word>(4, 4).write());
  rt.submit(add, x.update(), Word{1});
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"task 'too wide'", "CUDA"}));
  EXPECT_EQ(value, 3U);
}

TEST_F(Cuda, ALaunchThatFindsNoMemoryFailsItsTask) {
  rt.submit({.name = "deep"}, cuda::impl(enqueue_deep), x.update());
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"task 'deep'", "out of memory"}));
}

TEST_F(Cuda, TheProgramMayCaptureAStreamOfItsOwnMeanwhile) {
  rt.start(cuda::backend());
  cudaStream_t own = nullptr;
  cuda::require(cudaStreamCreateWithFlags(&own, cudaStreamNonBlocking), "creating");
  cuda::require(cudaStreamBeginCapture(own, cudaStreamCaptureModeGlobal), "capturing");
  check_round_trip({nullptr, 100'000, 1, 100'000}, 50'000, false);
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(own, &graph), cudaSuccess);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(own);
}

TEST_F(Cuda, AThreadOfTheProgramIsLeftWithoutAContext) {
  std::thread([&] {
    {
      Runtime brief({.cpu_workers = 1});
      const auto y = brief.matrix<Word>(1, 1);
      brief.submit([](MatrixView<Word> elements) { elements(0, 0) = 0; }, y.write());
      const Recording body = brief.record([&] { brief.submit(add, y.update(), Word{1}); });
      for (int i = 0; i < 3; ++i) brief.launch(body);
      EXPECT_EQ((*brief.acquire(y.read()))(0, 0), 3U);
    }
    EXPECT_EQ(cuda::ContextApi::get().current(), nullptr);
  }).join();
}

TEST_F(Cuda, AKernelGetsItsDeviceCurrentAndDeviceMemory) {
  rt.submit(cuda::impl([](cuda::Context& context, MatrixView<const Word> elements) {
              int current = -1;
              cudaPointerAttributes attributes{};
              EXPECT_EQ(cudaGetDevice(&current), cudaSuccess);
              EXPECT_EQ(current, context.device());
              EXPECT_EQ(cudaPointerGetAttributes(&attributes, elements.data), cudaSuccess);
              EXPECT_EQ(attributes.type, cudaMemoryTypeDevice);
            }),
            x.read());
  rt.wait();
}

TEST_F(Cuda, LibraryHandlesAreTiedToTheTasksStreamAndKept) {
  const auto check = cuda::impl([](cuda::Context& context) {
    cudaStream_t stream = nullptr;
    cuda::check(cublasGetStream(cuda::cublas(context), &stream));
    EXPECT_EQ(stream, context.stream());
    cuda::check(cusolverDnGetStream(cuda::cusolver(context), &stream));
    EXPECT_EQ(stream, context.stream());
    EXPECT_EQ(cuda::cublas(context), cuda::cublas(context));
  });
  for (int i = 0; i < 20; ++i) rt.submit({.priority = i % 2}, check);
  rt.wait();
}

TEST_F(Cuda, CublasAndCusolverWorkInTaskOrder) {
  constexpr int n = 200;
  std::vector<double> lower(std::size_t{n} * n);
  const MatrixView<double> factor(lower.data(), n, n);
  for (int j = 0; j < n; ++j)
    for (int i = j; i < n; ++i) factor(i, j) = i == j ? 2 : 1.0 / (n + i + j);

  const auto square = [](cuda::Context& context, MatrixView<const double> l, MatrixView<double> a) {
    const double one = 1;
    const double zero = 0;
    cuda::check(cublasDgemm(cuda::cublas(context), CUBLAS_OP_N, CUBLAS_OP_T, n, n, n, &one, l.data,
                            static_cast<int>(l.ld), l.data, static_cast<int>(l.ld), &zero, a.data,
                            static_cast<int>(a.ld)));
  };
  const auto factorise = [](cuda::Context& context, MatrixView<double> a, std::span<double> work,
                            int* info) {
    cuda::check(cusolverDnDpotrf(cuda::cusolver(context), CUBLAS_FILL_MODE_LOWER, n, a.data,
                                 static_cast<int>(a.ld), work.data(), static_cast<int>(work.size()),
                                 info));
  };
  const auto l = rt.data(factor);
  const auto a = rt.matrix<double>(n, n);
  const auto info = rt.variable<int>();
  rt.submit(cuda::impl(square), l.read(), a.write());
  rt.submit(cuda::impl(factorise), a.update(), rt.vector<double>(1 << 20).scratch(), info.write());
  rt.wait();

  EXPECT_EQ(*rt.acquire(info.read()), 0);
  const auto result = rt.acquire(a.read());
  for (int j = 0; j < n; ++j)
    for (int i = j; i < n; ++i) ASSERT_NEAR((*result)(i, j), factor(i, j), 1e-12);
}

TEST_F(Cuda, TheSecondLaunchIsCapturedAndLaterOnesCallNoImplementation) {
  std::vector<cudaStreamCaptureStatus> calls;
  const auto noted = cuda::impl([&](cuda::Context& context, MatrixView<Word> elements) {
    EXPECT_EQ(cudaStreamIsCapturing(context.stream(), &calls.emplace_back()), cudaSuccess);
    enqueue_add(context, elements, 1);
  });
  const Recording body = rt.record([&] {
    rt.submit(noted, x.update());
    for (int i = 0; i < 9; ++i) rt.submit(add, x.update(), Word{1});
  });
  for (int i = 0; i < 10; ++i) rt.launch(body);
  rt.wait();
  EXPECT_EQ(value, 101U);
  EXPECT_EQ(calls, (std::vector{cudaStreamCaptureStatusNone, cudaStreamCaptureStatusActive}));
}

TEST_F(Cuda, ARecordedKernelMaySynchroniseItsStream) {
  const auto synchronous = cuda::impl([](cuda::Context& context, MatrixView<Word> elements) {
    enqueue_add(context, elements, 10);
    if (cudaStreamSynchronize(context.stream()) != cudaSuccess) throw Error("it did not finish");
  });
  const Recording body = rt.record([&] {
    rt.submit(add, x.update(), Word{1});
    rt.submit(synchronous, x.update());
    rt.submit(add, x.update(), Word{100});
  });
  for (int i = 0; i < 5; ++i) rt.launch(body);
  rt.wait();
  EXPECT_EQ(value, 556U);
}

TEST_F(Cuda, RecordedKernelsMayUseCublasSideBySide) {
  constexpr int n = 96;
  constexpr int count = 6;
  std::vector<double> ones(std::size_t{n} * n, 1);
  std::vector<double> sums(ones.size() * count);
  const auto add_square = [](cuda::Context& context, std::span<const double> a,
                             std::span<double> sum) {
    const double one = 1;
    cuda::check(cublasDgemm(cuda::cublas(context), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one,
                            a.data(), n, a.data(), n, &one, sum.data(), n));
  };
  const auto a = rt.data(std::span(ones));
  const auto parts = rt.data(std::span(sums)).split(count);
  const Recording body = rt.record([&] {
    for (const auto& part : parts) rt.submit(cuda::impl(add_square), a.read(), part.update());
  });
  for (int i = 0; i < 5; ++i) rt.launch(body);
  rt.wait();
  EXPECT_EQ(sums, std::vector<double>(sums.size(), 5 * n));
}

TEST_F(Cuda, StoppingARuntimeDestroysItsStreamLocalObjects) {
  static int alive = 0;
  struct Workspace {
    explicit Workspace(cuda::Context& /*context*/) { ++alive; }
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace() { --alive; }
  };
  for (int i = 0; i < 20; ++i) {
    {
      Runtime brief({.cpu_workers = 1});
      brief.wait(
          brief.submit(cuda::impl([](cuda::Context& context) { context.local<Workspace>(); })));
      ASSERT_EQ(alive, 1);
    }
    ASSERT_EQ(alive, 0);
  }
}

}  // namespace
}  // namespace plait::test
