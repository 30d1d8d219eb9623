#include "data/nodes.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <mutex>

#include "base/environment.hpp"
#include "base/lifecycle.hpp"
#include "runtime/core.hpp"
#include "sched/driver.hpp"

namespace plait::starpu {
namespace {

struct Table {
  Table() noexcept { nodes[STARPU_MAIN_RAM].kind = STARPU_CPU_RAM; }

  std::array<MemoryNode, STARPU_MAXNODES> nodes;
  std::atomic<unsigned> count{1};
  std::mutex adding;
};

// A program may exit while tasks run, so this is never destroyed.
alignas(Table) std::array<std::byte, sizeof(Table)> room_for_table;
Table& table = *new (room_for_table.data()) Table;

void* launch_context(detail::Device& device) {
  static constexpr detail::DeviceEntry reveal{
      nullptr, [](void* found, void* const* /*views*/, void* context) {
        *static_cast<void**>(found) = context;
      }};
  void* context = nullptr;
  device.launch(detail::first_compute_queue, reveal, static_cast<void*>(&context), nullptr);
  return context;
}

void add_device(detail::Executor& executor, const WorkerInfo& worker) {
  for (const auto& driver : executor.devices.drivers()) {
    const Place& place = driver->facts.place;
    if (!worker.is_on(place)) continue;
    const bool is_cuda = worker.type == STARPU_CUDA_WORKER;
    detail::Device& device = *executor.coherence.site(driver->id()).device;
    MemoryNode& node = table.nodes[add_node(
        is_cuda ? STARPU_CUDA_RAM : STARPU_OPENCL_RAM,
        is_cuda ? cuda_medium(place.index) : opencl_medium(launch_context(device)),
        static_cast<starpu_ssize_t>(driver->facts.capacity))];
    node.devid = worker.devid;
    node.place = place;
    node.site = driver->id();
  }
}

void start(State& state) {
  std::optional<int> megabytes;
  for (const char* variable :
       {"STARPU_LIMIT_CPU_NUMA_0_MEM", "STARPU_LIMIT_CPU_NUMA_MEM", "STARPU_LIMIT_CPU_MEM"})
    if (!megabytes) megabytes = number_from(variable);
  table.nodes[STARPU_MAIN_RAM].limit = megabytes > 0 ? starpu_ssize_t{*megabytes} << 20 : -1;
  for (const WorkerInfo& worker : state.workers)
    if (worker.memory_node == table.count) add_device(state.core.executor, worker);
  start_disks();
}

void stop(State& /*state*/) {
  stop_disks();
  while (table.count > 1) {
    MemoryNode& node = table.nodes[--table.count];
    std::destroy_at(&node);
    std::construct_at(&node);
  }
  table.nodes[STARPU_MAIN_RAM].limit = -1;
}

const Enlisted enlisted({.stage = Lifecycle::Stage::data, .start = start, .stop = stop});

}  // namespace

void Medium::enqueue_copy(Runs /*from*/, Runs /*to*/, std::size_t /*bytes*/,
                          std::size_t /*count*/) {
  throw Error("no kernel runs on this memory node");
}

MemoryNode& memory_node(const char* call, unsigned id) {
  if (id >= table.count.load(std::memory_order_acquire))
    misuse(call, "there is no memory node " + std::to_string(static_cast<int>(id)) + " among the " +
                     std::to_string(table.count));
  return table.nodes[id];
}

unsigned add_node(starpu_node_kind kind, std::unique_ptr<Medium> medium, starpu_ssize_t limit) {
  const std::lock_guard lock(table.adding);
  if (table.count == STARPU_MAXNODES) throw Error("there are STARPU_MAXNODES memory nodes already");
  MemoryNode& node = table.nodes[table.count];
  node.devid = static_cast<int>(starpu_memory_nodes_get_count_by_kind(kind));
  node.kind = kind;
  node.medium = std::move(medium);
  node.limit = limit;
  return table.count++;
}

unsigned first_device_node() { return table.count > 1 && table.nodes[1].is_device() ? 1 : 0; }

}  // namespace plait::starpu

using namespace plait::starpu;

unsigned starpu_memory_nodes_get_count() { return table.count; }
unsigned starpu_memory_nodes_get_numa_count() { return 1; }

unsigned starpu_memory_nodes_get_count_by_kind(starpu_node_kind kind) {
  return static_cast<unsigned>(
      std::count_if(table.nodes.begin(), table.nodes.begin() + table.count,
                    [&](const MemoryNode& node) { return node.kind == kind; }));
}

unsigned starpu_memory_node_get_ids_by_type(starpu_node_kind kind, unsigned* memory_nodes_ids,
                                            unsigned maxsize) {
  unsigned found = 0;
  for (unsigned id = 0; id < table.count; ++id) {
    if (table.nodes[id].kind != kind) continue;
    if (found == maxsize) return static_cast<unsigned>(-ERANGE);
    memory_nodes_ids[found++] = id;
  }
  return found;
}

starpu_node_kind starpu_node_get_kind(unsigned node) {
  return node < table.count ? table.nodes[node].kind : STARPU_UNUSED;
}

int starpu_memory_node_get_devid(unsigned node) { return memory_node(__func__, node).devid; }

int starpu_memory_node_get_name(unsigned node, char* name, size_t size) {
  const MemoryNode& found = memory_node(__func__, node);
  const char* kind = found.kind == STARPU_CPU_RAM      ? "NUMA"
                     : found.kind == STARPU_CUDA_RAM   ? "CUDA"
                     : found.kind == STARPU_OPENCL_RAM ? "OpenCL"
                                                       : "Disk";
  return std::snprintf(name, size, "%s %d", kind, found.devid);
}
