// What needs the CUDA toolkit to compile.
#include <plait/plait.hpp>

#include "cuda/compiler.hpp"
#include "source/per_index.hpp"
#include "support/checks.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

TEST(Nvrtc, CompilesWithoutAGpu) {
  const detail::Source source{"extern \"C\" __global__ void f(int* x) { *x = A + B; }\r\n",
                              "-DA=1  \"-DB=(2 + 3)\"", "f.cu"};
  EXPECT_TRUE(cuda::compile(source, 90).starts_with("\177ELF"));
  EXPECT_TRUE(throws_error(
      [&] {
        cuda::compile({source.text, "-DA=1", "f.cu"}, 90);
      },
      {"f.cu(1)", "\"B\""}));
  EXPECT_TRUE(throws_error([&] { cuda::compile({source.text, "--typo", ""}, 90); }, {"--typo"}));
}

TEST(PerIndex, VisitsEachIndexOfARangeOnce) {
  if (!why_no_gpu().empty()) GTEST_SKIP() << why_no_gpu();
  Values cube(1000);
  Runtime rt({.cpu_workers = 1});
  const auto a = rt.data(MatrixView(cube.data(), 10, 100));
  const auto amount = rt.variable(Word{1});
  rt.submit(cuda::impl(add_per_index<1>), Range<1>{{3}, {900}}, a.update(), amount.read());
  rt.submit(cuda::impl(add_per_index<2>), Range<2>{{1, 2}, {8, 77}}, a.update(), amount.read());
  rt.submit(cuda::impl(add_per_index<3>), Range<3>{{1, 2, 3}, {4, 9, 8}}, a.update(),
            amount.read());
  rt.wait();
  const auto in = [](Word i, Word begin, Word end) -> Word { return begin <= i && i < end; };
  for (Word i = 0; i < cube.size(); ++i)
    ASSERT_EQ(cube[i], in(i, 3, 900) + 10 * in(i % 10, 1, 8) * in(i / 10, 2, 77) +
                           100 * in(i % 10, 1, 4) * in(i / 10 % 10, 2, 9) * in(i / 100, 3, 8));
}

}  // namespace
}  // namespace plait::test
