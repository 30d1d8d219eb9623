// Programs that must fail to compile. CMakeLists.txt has the message that each macro provokes.
#include <string>

#include <plait/cuda.hpp>
#include <plait/plait.hpp>

struct NoDefault {
  explicit NoDefault(int /*unused*/) {}
  std::string text;
};

void misuse(plait::Runtime& rt, const plait::Data<int>& x, const plait::Vector<float>& v) {
#if defined(WritingThroughARead)
  rt.submit([](std::span<float>) {}, v.read());
#elif defined(AMissingAccess)
  rt.submit([](int&, int&) {}, x.update());
#elif defined(AHandleWithoutAnAccess)
  rt.submit([](int&) {}, x);
#elif defined(AcquiringWithoutAnAccess)
  const auto held = rt.acquire(x);
#elif defined(AnOutputTakenByValue)
  rt.submit([](int) {}, x.update());
#elif defined(WritingConstData)
  const int constant = 0;
  rt.submit([](const int&) {}, rt.data(constant).update());
#elif defined(AReductionWithAUnaryFunction)
  x.reduce_with(0, [](int a) { return a; });
#elif defined(OwnedDataWithoutADefaultConstructor)
  rt.variable<NoDefault>();
#elif defined(TwoCpuImplementations)
  rt.submit(plait::Kernel(
      "twice", [] {}, [] {}));
#elif defined(NoImplementationInThisBuild)
  rt.submit(plait::NoImpl());
#elif defined(ADeviceKernelWithoutItsContext)
  rt.submit(plait::cuda::impl([](int*) {}), x.update());
#elif defined(AnUnmarkedDeviceKernel)
  rt.submit([](plait::cuda::Context&, int*) {}, x.update());
#elif defined(ANumberAsARank)
  rt.submit(
      {.at = 0}, [](int&) {}, x.update());
#elif defined(ANumberAsAPlace)
  const plait::TaskOptions options{.on = 1};
#elif defined(SplittingAVariable)
  x.split(2);
#elif defined(AStringOnADevice)
  rt.submit(plait::cuda::impl([](plait::cuda::Context&, std::string*) {}),
            rt.variable<std::string>().write());
#elif defined(ARangeThatIsNotFirst)
  rt.submit([](int&, plait::Range<1>) {}, x.update(), plait::range(4));
#elif defined(ARangeBeforeTheKernel)
  rt.submit(plait::range(4), [](std::size_t) {});
#elif defined(AnAccessBeforeTheKernel)
  rt.submit(x.update(), [](int&) {});
#elif defined(AMutableKernelOverARange)
  rt.submit([count = 0](std::size_t) mutable { ++count; }, plait::range(4));
#endif
}
