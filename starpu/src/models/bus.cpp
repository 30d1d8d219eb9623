// Copies between main memory and devices. The device that the core started i-th has memory node
// i + 1; bus 2i leads to it, and bus 2i + 1 back.
#include <mutex>

#include "base/environment.hpp"
#include "base/state.hpp"
#include "models/profiling.hpp"
#include "runtime/core.hpp"
#include "sched/driver.hpp"

namespace plait::starpu {
namespace {

struct Traffic {
  double time;
  std::uint64_t bytes;
  std::uint64_t copies;
};

/// By bus. It is guarded by the lock of Coherence.
std::array<Traffic, 2 * detail::Devices::most> last_reading;

detail::Executor& executor(const char* call) { return state(call).core.executor; }

int checked(const char* call, int bus) {
  if (bus < 0 || bus >= starpu_bus_get_count())
    misuse(call, "there is no bus " + std::to_string(bus));
  return bus;
}

/// The sum of a cost over the devices at the two ends. Data goes through main memory.
template <class Cost>
double along(const char* call, unsigned src_node, unsigned dst_node, Cost cost) {
  detail::Executor& core = executor(call);
  double sum = 0;
  for (const unsigned node : {src_node, dst_node}) {
    if (node == STARPU_MAIN_RAM || src_node == dst_node) continue;
    if (node > core.devices.drivers().size()) return NAN;
    sum += cost(core.models.uploads().on[core.devices.driver(node - 1).facts.kind]);
  }
  return sum;
}

}  // namespace

void reset_buses() {
  for (int bus = 0; bus < starpu_bus_get_count(); ++bus)
    starpu_bus_get_profiling_info(bus, nullptr);
}

}  // namespace plait::starpu

using namespace plait;
using namespace plait::starpu;

int starpu_bus_get_count() {
  return 2 * static_cast<int>(executor(__func__).devices.drivers().size());
}

int starpu_bus_get_id(int src_node, int dst_node) {
  const int bus = src_node == 0 ? 2 * dst_node - 2 : dst_node == 0 ? 2 * src_node - 1 : -1;
  return bus >= 0 && bus < starpu_bus_get_count() ? bus : -1;
}

int starpu_bus_get_src(int busid) { return checked(__func__, busid) % 2 == 0 ? 0 : busid / 2 + 1; }
int starpu_bus_get_dst(int busid) { return checked(__func__, busid) % 2 == 0 ? busid / 2 + 1 : 0; }

int starpu_bus_get_profiling_info(int busid, starpu_profiling_bus_info* info) {
  const bool is_up = checked(__func__, busid) % 2 == 0;
  detail::Executor& core = executor(__func__);
  const std::lock_guard lock(core.coherence.lock);
  const detail::Site& site = core.devices.driver(busid / 2).site();
  const Traffic now{starpu_timing_now(), is_up ? site.bytes_up : site.bytes_down,
                    site.timeline.issued(is_up ? detail::upload_queue : detail::download_queue)};
  const Traffic before = std::exchange(last_reading[busid], now);
  if (info != nullptr)
    *info = {timespec_of(before.time), timespec_of(now.time - before.time),
             static_cast<long long>(now.bytes - before.bytes),
             static_cast<int>(now.copies - before.copies)};
  return 0;
}

void starpu_profiling_bus_helper_display_summary() {
  if (!is_switched_on("STARPU_BUS_STATS")) return;
  fprintf(stderr, "Copies between memory nodes:\n");
  for (int bus = 0; bus < starpu_bus_get_count(); ++bus) {
    starpu_profiling_bus_info info;
    starpu_bus_get_profiling_info(bus, &info);
    fprintf(stderr, "%s %s: %lld bytes in %d transfer(s)\n", bus % 2 == 0 ? "To" : "From",
            worker(__func__, bus / 2).name.c_str(), info.transferred_bytes, info.transfer_count);
  }
}

double starpu_transfer_bandwidth(unsigned src_node, unsigned dst_node) {
  const double per_byte = along(__func__, src_node, dst_node, detail::copy_time_per_byte);
  return per_byte == 0 ? 0 : 1e3 / per_byte;
}

double starpu_transfer_latency(unsigned src_node, unsigned dst_node) {
  return starpu_transfer_predict(src_node, dst_node, 0);
}

double starpu_transfer_predict(unsigned src_node, unsigned dst_node, size_t size) {
  return along(__func__, src_node, dst_node, [&](const detail::Estimate& uploads) {
    return (detail::copy_latency + static_cast<double>(size) * copy_time_per_byte(uploads)) / 1e3;
  });
}

void starpu_bus_print_bandwidth(FILE* output) {
  for (int bus = 0; bus < starpu_bus_get_count(); ++bus) {
    const int from = starpu_bus_get_src(bus);
    const int to = starpu_bus_get_dst(bus);
    fprintf(output, "node %d to node %d: %.0f MB/s, %.0f us\n", from, to,
            starpu_transfer_bandwidth(from, to), starpu_transfer_latency(from, to));
  }
}
