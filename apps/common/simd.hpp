// Run-time choice among the versions of a Highway kernel. Highway's own dispatch lives in its
// shared library, which in version 1.0 calibrates a timer while it loads. That takes several times
// as long as a tool's whole run on a small file, so this asks the compiler.
#pragma once

#include <vector>

/// The kernels cannot use these: their vectors have no operators, and no size at compile time.
#define PLAIT_SIZELESS_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)

#if defined(__x86_64__)
#define PLAIT_X86_VERSIONS(name) \
  HWY_CHOOSE_AVX3(name), HWY_CHOOSE_AVX2(name), HWY_CHOOSE_SSE4(name), HWY_CHOOSE_SSSE3(name)
#else
#define PLAIT_X86_VERSIONS(name) nullptr, nullptr, nullptr, nullptr
#endif

/// The versions of a function or constant that this CPU can run, the best first. It needs
/// highway.h.
#define PLAIT_SIMD_VERSIONS(name) \
  ::plait::tool::runnable(&HWY_STATIC_DISPATCH(name), {PLAIT_X86_VERSIONS(name)})

namespace plait::tool {

template <class T>
struct SimdVersion {
  const char* name;
  T* code;
};

/// `x86` goes from AVX-512 down to SSSE3, with null for a version that was not compiled.
template <class T>
std::vector<SimdVersion<T>> runnable(T* baseline, [[maybe_unused]] const std::vector<T*>& x86) {
  std::vector<SimdVersion<T>> versions;
#if defined(__x86_64__)
  const bool ssse3 = __builtin_cpu_supports("ssse3");
  const bool sse4 = ssse3 && __builtin_cpu_supports("sse4.2") && __builtin_cpu_supports("aes") &&
                    __builtin_cpu_supports("pclmul");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512bw") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  if (avx512 && x86[0] != nullptr) versions.push_back({"avx512", x86[0]});
  if (avx2 && x86[1] != nullptr) versions.push_back({"avx2", x86[1]});
  if (sse4 && x86[2] != nullptr) versions.push_back({"sse4", x86[2]});
  if (ssse3 && x86[3] != nullptr) versions.push_back({"ssse3", x86[3]});
#endif
  versions.push_back({"baseline", baseline});
  return versions;
}

}  // namespace plait::tool
