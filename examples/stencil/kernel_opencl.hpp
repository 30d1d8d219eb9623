#pragma once

#include <plait/opencl.hpp>

/// One work-item for each point of a range. It computes what mean_around does.
inline auto smooth_opencl() {
  const plait::opencl::Program program(R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define STRIP(type, a) global type* a, ulong a##_rows, ulong a##_cols, ulong a##_ld
#define AT(a, i, j) a[(i) + (j) * a##_ld]

kernel void smooth(ulong i_begin, ulong i_end, ulong j_begin, ulong j_end,
                   STRIP(const double, left), STRIP(const double, middle),
                   STRIP(const double, right), STRIP(double, next)) {
  const ulong i = i_begin + get_global_id(0);
  const ulong j = j_begin + get_global_id(1);
  if (i >= i_end || j >= j_end) return;
  const double north = AT(middle, i == 0 ? middle_rows - 1 : i - 1, j);
  const double south = AT(middle, i + 1 == middle_rows ? 0 : i + 1, j);
  const double west = j == 0 ? AT(left, i, left_cols - 1) : AT(middle, i, j - 1);
  const double east = j + 1 == middle_cols ? AT(right, i, 0) : AT(middle, i, j + 1);
  AT(next, i, j) = (AT(middle, i, j) + north + south + west + east) * 0.2;
})");
  // The strips may differ in width, so each launch makes its own range.
  return plait::opencl::impl(
      [points = program.kernel("smooth").function](plait::opencl::Context& context, auto left,
                                                   auto middle, auto right, auto next) {
        points(context, plait::range(next.rows, next.cols), left, middle, right, next);
      });
}
