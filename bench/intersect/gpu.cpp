#include "intersect/gpu.hpp"

#include <fmt/format.h>

#include <plait/cuda.hpp>
#include <plait/opencl.hpp>

#include "common/program.hpp"
#include "device_array.hpp"
#include "intersect/tasks.hpp"
#include "rows/row.hpp"

namespace bench {
namespace {

double time_thrust(const LongLists& lists, bool keep_workspace) {
  const std::size_t size = lists.a.size();
  const auto memory = device_array<Word>(3 * size);
  Word* const a = memory.get();
  example::check(cudaMemcpy(a, lists.a.data(), size * sizeof(Word), cudaMemcpyDefault));
  example::check(cudaMemcpy(a + size, lists.b.data(), size * sizeof(Word), cudaMemcpyDefault));
  return warm_time([&] {
    example::require(
        thrust_intersection(a, a + size, size, a + 2 * size, keep_workspace) == lists.common.size(),
        "Thrust's count is wrong");
  });
}

}  // namespace

void compare_on_gpu(std::size_t size) {
  plait::Runtime rt;
  if (rt.start(plait::cuda::backend()) == 0)
    return leave_out("intersecting on a GPU", "there is none");
  const bool has_opencl = rt.start(plait::opencl::backend()) != 0;
  for_long_lists(size, [&](const LongLists& lists) {
    const plait::Place cuda = plait::cuda::device();
    report({"Intersecting with CUDA: " + lists.name,
            time_plait(rt, cuda, lists),
            "ms",
            {{"Thrust", time_thrust(lists, false)},
             {"Thrust, keeping its workspace", time_thrust(lists, true)}},
            times(2)});
    fmt::print("  Each of ten in a row took {:.3f} ms\n", time_plait(rt, cuda, lists, 10));
    if (has_opencl)
      report({"Intersecting with OpenCL: " + lists.name,
              time_plait(rt, plait::opencl::device(), lists), "ms"});
  });
}

}  // namespace bench
