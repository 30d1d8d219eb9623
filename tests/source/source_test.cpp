// Kernels from source. One text serves OpenCL C and CUDA C++, through a few macros.
#include <fstream>
#include <string>
#include <vector>

#include <plait/cuda_source.hpp>
#include <plait/opencl.hpp>
#include <plait/plait.hpp>

#include "support/checks.hpp"
#include "support/process.hpp"
#include "support/testbed.hpp"

namespace plait::test {
namespace {

struct OpenClC {
  using Program = opencl::Program;
  static Place device(int index = -1) { return opencl::device(index); }
  static constexpr const char* prelude = R"(
#define KERNEL kernel void
#define GLOBAL global
#define INDEX(d, axis) get_global_id(d)
#define ITEMS(d, axis) get_global_size(d)
#define GROUP(d, axis) get_local_size(d)
typedef ulong Word;
)";
};

struct CudaCpp {
  using Program = cuda::Program;
  static Place device(int index = -1) { return cuda::device(index); }
  static constexpr const char* prelude = R"(
#define KERNEL extern "C" __global__ void
#define GLOBAL
#define INDEX(d, axis) ((Word)blockIdx.axis * blockDim.axis + threadIdx.axis)
#define ITEMS(d, axis) ((Word)gridDim.axis * blockDim.axis)
#define GROUP(d, axis) blockDim.axis
typedef unsigned long long Word;
)";
};

constexpr const char* kernels = R"(
KERNEL fold(GLOBAL Word* x, Word id) { *x = *x * 3 + id; }

KERNEL add(Word begin, Word end, GLOBAL Word* x, Word size, GLOBAL const Word* amount) {
  const Word i = begin + INDEX(0, x);
  if (i < end) x[i] += *amount + size;
}

KERNEL number(Word i0, Word i1, Word j0, Word j1, GLOBAL Word* a, Word rows, Word cols, Word ld) {
  const Word i = i0 + INDEX(0, x), j = j0 + INDEX(1, y);
  if (i < i1 && j < j1) a[i + j * ld] += 1000000 * rows + 10000 * cols + 100 * i + j;
}

KERNEL count(Word i0, Word i1, Word j0, Word j1, Word k0, Word k1, GLOBAL Word* x, Word size) {
  const Word i = i0 + INDEX(0, x), j = j0 + INDEX(1, y), k = k0 + INDEX(2, z);
  if (i < i1 && j < j1 && k < k1) x[i + 10 * j + 100 * k] += 1;
}

KERNEL shape(GLOBAL Word* x, Word size) {
  if (INDEX(0, x) + INDEX(1, y) != 0) return;
  x[0] = ITEMS(0, x), x[1] = ITEMS(1, y), x[2] = GROUP(0, x), x[3] = GROUP(1, y);
}

typedef struct { int low; float high; } Pair;
KERNEL gather(char c, Pair p, short s, GLOBAL const Word* a, GLOBAL const Word* b, GLOBAL Word* x) {
  *x = c + p.low + (Word)p.high + s + *a - *b;
}

KERNEL store(GLOBAL Word* x, int value) { *x = value; }
)";

template <class Language>
class SourceKernels : public testing::Test {
 protected:
  using Program = typename Language::Program;

  void SetUp() override {
    const BackendInfo found = probe(*Language::device().backend);
    if (found.devices.empty()) GTEST_SKIP() << found.why_absent;
    devices = static_cast<int>(found.devices.size());
  }

  static std::string text(const std::string& body) { return Language::prelude + body; }

  template <class... Args>
  void submit(const Args&... args) {
    rt.submit({.on = Language::device(0)}, args...);
  }

  testing::AssertionResult fails(Words words) {
    return throws_task_error([&] { rt.wait(); }, words);
  }

  Values shape_for(const Grid& grid) {
    Values shape(4);
    submit(program.kernel("shape", grid), rt.data(std::span(shape)).write());
    rt.wait();
    return shape;
  }

  int devices = 0;
  const Program program{text(kernels)};
  Word value = 1;
  Runtime rt{{.cpu_workers = 2}};
  Data<Word> x = rt.data(value);
};

using Languages = testing::Types<OpenClC, CudaCpp>;
TYPED_TEST_SUITE(SourceKernels, Languages, );

TYPED_TEST(SourceKernels, ShareOneNameWithTheCpuFunction) {
  const auto step = [](Word& word, Word id) { word = word * 3 + id; };
  const Kernel kernel("fold", step, this->program.kernel("fold"));
  Word expected = 1;
  for (Word id = 0; id < 30; ++id) {
    const Place place = id % 3 == 0 ? cpu : TypeParam::device(static_cast<int>(id) % this->devices);
    this->rt.submit({.on = place}, kernel, this->x.update(), id);
    step(expected, id);
  }
  this->rt.wait();
  EXPECT_EQ(this->value, expected);
}

TYPED_TEST(SourceKernels, VisitEachIndexOfARangeOnce) {
  Values line(1000);
  Values sheet(40 * 12);
  Values cube(1000);
  Runtime& runtime = this->rt;
  this->submit(this->program.kernel("add"), Range<1>{{3}, {900}},
               runtime.data(std::span(line)).update(), this->x.read());
  this->submit(this->program.kernel("number"), Range<2>{{1, 2}, {37, 11}},
               runtime.data(MatrixView(sheet.data(), 38, 12, 40)).update());
  this->submit(this->program.kernel("count"), Range<3>{{1, 2, 3}, {4, 9, 8}},
               runtime.data(std::span(cube)).update());
  runtime.wait();

  const auto within = [](Word i, Word begin, Word end) { return begin <= i && i < end; };
  for (Word i = 0; i < line.size(); ++i) ASSERT_EQ(line[i], within(i, 3, 900) ? 1001U : 0U) << i;
  for (Word i = 0; i < 40; ++i)
    for (Word j = 0; j < 12; ++j)
      ASSERT_EQ(sheet[i + 40 * j],
                within(i, 1, 37) && within(j, 2, 11) ? 38'120'000 + 100 * i + j : 0);
  for (Word i = 0; i < cube.size(); ++i)
    ASSERT_EQ(cube[i] == 1,
              within(i % 10, 1, 4) && within(i / 10 % 10, 2, 9) && within(i / 100, 3, 8));
}

TYPED_TEST(SourceKernels, RunOnTheGridThatIsGiven) {
  EXPECT_EQ(this->shape_for({}), (Values{1, 1, 1, 1}));
  EXPECT_EQ(this->shape_for({.group = {8, 2}}), (Values{8, 2, 8, 2}));
  EXPECT_EQ(this->shape_for({.items = {20, 3}, .group = {8, 2}}), (Values{24, 4, 8, 2}));
  EXPECT_EQ(this->shape_for({.items = {300}}), (Values{512, 1, 256, 1}));
  EXPECT_TRUE(throws_task_error([&] { this->shape_for({.group = {1 << 20}}); }, {"too large"}));
  EXPECT_TRUE(throws_task_error([&] { this->shape_for({.items = {SIZE_MAX}}); }, {"negative"}));
}

TYPED_TEST(SourceKernels, TakeValuesOfAnySizeAndListsOfAccesses) {
  struct Pair {
    int low;
    float high;
  };
  const auto a = this->rt.variable(Word{90'000});
  const auto b = this->rt.variable(Word{40'000});
  this->submit(this->program.kernel("gather"), char{1}, Pair{20, 300}, short{4000},
               std::vector{a.read(), b.read()}, this->x.write());
  this->rt.wait();
  EXPECT_EQ(this->value, 54'321U);
}

TYPED_TEST(SourceKernels, RefuseArgumentsThatDoNotFit) {
  this->submit(this->program.kernel("store"), this->x.write());
  EXPECT_TRUE(this->fails({"kernel 'store'", "has 2 parameters", "gives 1"}));
  this->submit(this->program.kernel("store"), this->x.write(), Word{7});
  EXPECT_TRUE(this->fails({"kernel 'store'", "parameter 2", "8"}));
  this->submit(this->program.kernel("missing"), this->x.write());
  EXPECT_TRUE(this->fails({"kernel 'missing'", "no such kernel"}));
  this->submit(this->program.kernel("store"), this->x.write(), 7);
  this->rt.wait();
  EXPECT_EQ(this->value, 7U);
}

TYPED_TEST(SourceKernels, FailEachTaskWithTheCompilersLog) {
  const typename TypeParam::Program broken(this->text("KERNEL f(GLOBAL Word* x) { *x = typo; }"));
  for (int i = 0; i < 2; ++i) {
    this->submit(Kernel("broken", broken.kernel("f")), this->x.write());
    EXPECT_TRUE(this->fails({"task 'broken'", "the build failed", "typo"}));
  }
}

TYPED_TEST(SourceKernels, ComeFromWindowsFilesWithOptions) {
  const TempFolder folder;
  const std::string path = folder.path() + "/my kernels.src";
  std::ofstream(path) << "\xEF\xBB\xBF" << TypeParam::prelude
                      << "#define SUM A + \\\r\n B\r\nKERNEL f(GLOBAL Word* x) { *x = SUM; }\r\n";
  this->submit(TypeParam::Program::from_file(path, "-DA=40 -DB=2").kernel("f"), this->x.write());
  this->rt.wait();
  EXPECT_EQ(this->value, 42U);
  this->submit(TypeParam::Program::from_file(path).kernel("f"), this->x.write());
  EXPECT_TRUE(this->fails({path, "the build failed"}));
}

// Each runtime has a thread of its own for the device, and all share one kernel object.
TYPED_TEST(SourceKernels, LaunchFromSeveralThreadsAtOnce) {
  on_threads(3, [&](int thread) {
    Word result = 0;
    Word expected = 0;
    Runtime runtime({.cpu_workers = 1});
    const auto data = runtime.data(result);
    for (Word id = thread; id < 1500; id += 3) {
      runtime.submit({.on = TypeParam::device(0)}, this->program.kernel("fold"), data.update(), id);
      expected = expected * 3 + id;
    }
    runtime.wait();
    EXPECT_EQ(result, expected);
  });
}

TEST(SourceFiles, ThatCannotBeReadAreNamed) {
  const TempFolder folder;
  const std::string path = folder.path() + "/kernel.cl";
  const auto read = [](const std::string& at) { return [=] { opencl::Program::from_file(at); }; };
  EXPECT_TRUE(throws_error(read(path), {path, "No such file"}));
  EXPECT_TRUE(throws_error(read(folder.path()), {folder.path(), "directory"}));
  std::ofstream(path) << std::string("\xFF\xFEk\0e\0", 6);
  EXPECT_TRUE(throws_error(read(path), {path, "UTF-8"}));
}

TEST(SourcePrograms, WithTheSameTextAndOptionsAreOne) {
  const auto entry = [](const auto& program) { return program.kernel("f").function.entry; };
  const auto* const first = entry(opencl::Program("text"));
  EXPECT_EQ(entry(opencl::Program("text")), first);
  EXPECT_NE(entry(opencl::Program("text", "-DA")), first);
  EXPECT_NE(entry(cuda::Program("text")), first);
}

TEST(Ptx, RunsOrFailsWithTheDriversLog) {
  if (!why_no_gpu().empty()) GTEST_SKIP() << why_no_gpu();
  const std::string head = ".version 7.0\r\n.target sm_75\r\n.address_size 64\r\n";
  const cuda::Ptx ptx(head + R"(
.visible .entry store(.param .u64 x, .param .u64 value) {
  .reg .b64 %r<2>;
  ld.param.u64 %r0, [x];
  ld.param.u64 %r1, [value];
  st.u64 [%r0], %r1;
  ret;
})");
  Word value = 0;
  Runtime rt({.cpu_workers = 1});
  const auto x = rt.data(value);
  rt.submit(ptx.kernel("store"), x.write(), Word{42});
  rt.wait();
  EXPECT_EQ(value, 42U);
  rt.submit(cuda::Ptx(head + ".visible .entry f() { typo; }").kernel("f"));
  EXPECT_TRUE(throws_task_error([&] { rt.wait(); }, {"the build failed", "typo"}));
}

}  // namespace
}  // namespace plait::test
