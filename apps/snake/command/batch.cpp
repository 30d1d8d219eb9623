// A fit decides its next tasks from the results of the last, so each image in flight has a thread
// that submits and waits. All submit to one runtime, where one image's decoding and writing fill
// the gaps in another's fit.
#include "snake/command/batch.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <optional>
#include <thread>

#include <plait/cuda.hpp>

#include "common/device.hpp"
#include "common/program.hpp"
#include "common/progress.hpp"
#include "snake/command/job.hpp"
#include "snake/command/journal.hpp"
#include "snake/command/start.hpp"
#include "snake/image/first_failure.hpp"

namespace plait::snake {
namespace {

constexpr std::uint64_t pixels_per_worker = 16 << 20;
constexpr std::uint64_t steps_per_image = 1000;

std::shared_future<void> start_device(Runtime& runtime, Device device) {
  if (device != Device::cuda) return std::async(std::launch::deferred, [] {});
  return std::async(std::launch::async,
                    [&runtime] { tool::start_device(runtime, cuda::backend()); });
}

void do_job(Workshop& workshop, const Job& job, std::size_t index, Journal& journal,
            tool::Progress& bar) {
  std::atomic<std::uint64_t> shown = 0;
  const auto progress = [&](double fraction) {
    const auto steps = static_cast<std::uint64_t>(fraction * steps_per_image);
    for (auto before = shown.load(); before < steps;)
      if (shown.compare_exchange_weak(before, steps)) return bar.advance(steps - before);
  };
  std::optional<Report> report;
  try {
    report = run_job(workshop, job, progress);
  } catch (const std::bad_alloc&) {
    journal.add_failure(index, job.image, "out of memory");
  } catch (const std::exception& error) {
    workshop.device_started.get();  // That is no fault of one image.
    journal.add_failure(index, job.image, error.what());
  }
  if (report) journal.add(index, *report);
  progress(1);
}

}  // namespace

int run_batch(Request request) {
  const Plan plan = make_plan(request);
  const std::size_t count = plan.jobs.size();
  if (plan.shared_init) request.options.init = read_start(request.init_file);
  Journal journal(plan);
  Runtime runtime;
  Workshop workshop{request, runtime, Budget(pixels_per_worker * runtime.cpu_workers()),
                    start_device(runtime, request.options.device)};
  tool::Progress bar(count == 1 ? "Outlining" : "Outlining " + std::to_string(count) + " images",
                     count * steps_per_image, tool::Progress::Unit::items);
  std::atomic<std::size_t> next = 0;
  FirstFailure failure;  // Of the journal or the device, which ends the whole call.
  const auto drive = [&] {
    for (std::size_t index = next++; index < count; index = next++)
      failure.guard([&] { do_job(workshop, plan.jobs[index], index, journal, bar); });
  };
  {
    // Each image holds up to five files open.
    const std::size_t in_flight = std::min<std::size_t>({count, runtime.cpu_workers() + 1, 64});
    std::vector<std::jthread> drivers(in_flight - 1);
    for (auto& driver : drivers) driver = std::jthread(drive);
    drive();
  }
  failure.rethrow();
  const std::size_t failures = journal.close();
  if (failures > 0 && count > 1)
    tool::say(std::to_string(failures) + " of " + std::to_string(count) + " images failed");
  return failures == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

}  // namespace plait::snake
