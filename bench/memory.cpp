// Submits a long chain faster than it runs, and reports the peak of resident memory.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <cstdint>

#include <plait/plait.hpp>

#include "common/program.hpp"
#include "rows/row.hpp"
#include "work.hpp"

namespace {

double peak_megabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
}

void run(std::size_t tasks, std::size_t work_ns) {
  const std::uint32_t rounds = bench::rounds_for(static_cast<double>(work_ns));
  bench::Cell cell;
  alignas(64) std::atomic<std::uint32_t> finished = 0;
  std::uint32_t lead = 0;

  const plait::Config config;
  plait::Runtime rt(config);
  const auto data = rt.data(cell);
  for (std::uint32_t id = 0; id < tasks; ++id) {
    // Seldom, so that reading the worker's cache line does not slow the submitter.
    if (id % 1024 == 0) lead = std::max(lead, id - finished.load(std::memory_order_relaxed));
    rt.submit(
        [work = bench::Work{id, rounds}, &finished](bench::Cell& target) {
          work(target);
          finished.store(work.id + 1, std::memory_order_relaxed);
        },
        data.update());
  }
  rt.wait();
  const double megabytes = peak_megabytes();

  bench::Cell expected;
  for (std::uint32_t id = 0; id < tasks; ++id) bench::Work{id, rounds}(expected);
  example::require(cell == expected, "the result differs from that of the serial run");

  if (lead < config.max_pending / 2)
    return bench::leave_out("the peak of memory",
                            "the submitter was never far ahead; raise --tasks or --work-ns");
  bench::report({fmt::format("Peak memory: a chain of {} tasks, submitted ahead", tasks),
                 megabytes,
                 "MB",
                 {},
                 bench::bound(100)});
}

}  // namespace

int main(int argc, char** argv) {
  std::size_t tasks = 20'000'000;
  std::size_t work_ns = 200;
  example::Program program("Measures memory while the submitter outruns the workers");
  program.number("--tasks", tasks, "Tasks in the chain");
  program.number("--work-ns", work_ns, "Busy work in each task", 0, 100'000'000);
  return program.run(argc, argv, [&] { run(tasks, work_ns); });
}
