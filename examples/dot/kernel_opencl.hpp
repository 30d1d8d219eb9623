#pragma once

#include <plait/opencl.hpp>

/// Adds the dot product of two vectors to a variable.
inline auto dot_opencl() {
  const plait::opencl::Program program(R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable

kernel void add_dot(global const double* x, ulong size, global const double* y, ulong y_size,
                    global double* sum) {
  local double shares[256];
  const size_t me = get_local_id(0);
  double mine = 0;
  for (ulong i = get_global_id(0); i < size; i += get_global_size(0)) mine += x[i] * y[i];
  shares[me] = mine;
  for (size_t left = 128; left > 0; left /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (me < left) shares[me] += shares[me + left];
  }

  // Earlier tasks in this queue have left their share in `sum`. No atomic adds doubles.
  if (me == 0) {
    volatile global ulong* bits = (volatile global ulong*)sum;
    ulong seen = *bits, expected;
    do {
      expected = seen;
      seen = atom_cmpxchg(bits, expected, as_ulong(as_double(expected) + shares[0]));
    } while (seen != expected);
  }
})");
  return program.kernel("add_dot", {.items = {16384}, .group = {256}});
}
