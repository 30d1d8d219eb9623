// Highway compiles this file, and the -inl files with it, once for each instruction set.
#include "intersect/kernels/simd.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <tuple>

// SSSE3 cannot compare 64-bit lanes, so it would gain nothing.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | PLAIT_SIZELESS_TARGETS)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "intersect/kernels/simd.cpp"
#include <hwy/foreach_target.h>  // Must precede highway.h.

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::intersect::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <class Key>
using Tag = hn::CappedTag<Key, 64 / sizeof(Key)>;
template <class Key>
constexpr std::ptrdiff_t lanes = hn::MaxLanes(Tag<Key>());

// Each needs those before it.
// clang-format off
#include "intersect/kernels/search-inl.hpp"
#include "intersect/kernels/walk-inl.hpp"
#include "intersect/kernels/batch-inl.hpp"
#include "intersect/kernels/blocks-inl.hpp"
#include "intersect/kernels/choice-inl.hpp"
#include "intersect/kernels/digits-inl.hpp"
// clang-format on

[[maybe_unused]] constexpr Simd kernels{intersect_keys<std::uint32_t>,
                                        intersect_keys<std::uint64_t>,
                                        ascending<std::uint32_t>,
                                        ascending<std::uint64_t>,
                                        count_alike,
                                        read_digits,
                                        spell};

}  // namespace
}  // namespace plait::intersect::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::intersect {

std::vector<tool::SimdVersion<const Simd>> simd_versions() { return PLAIT_SIMD_VERSIONS(kernels); }

}  // namespace plait::intersect
#endif
