#include <algorithm>
#include <cstdio>
#include <vector>

#include "base/state.hpp"
#include "workers/identity.hpp"

namespace plait::starpu {

constinit thread_local int acting_worker = -1;

namespace {

/// Programs count workers before starpu_init too, and find none.
std::vector<int> ids_of(starpu_worker_archtype type) {
  std::vector<int> ids;
  for (std::size_t id = 0; started != nullptr && id < started->workers.size(); ++id)
    if (type == STARPU_ANY_WORKER || started->workers[id].type == type)
      ids.push_back(static_cast<int>(id));
  return ids;
}

std::vector<int> ids_on(starpu_worker_archtype type, int devid) {
  std::vector<int> ids = ids_of(type);
  std::erase_if(ids, [&](int id) { return started->workers[id].devid != devid; });
  return ids;
}

std::vector<int> devids_of(starpu_worker_archtype type) {
  std::vector<int> devids;
  for (const int id : ids_of(type))
    if (std::ranges::count(devids, started->workers[id].devid) == 0)
      devids.push_back(started->workers[id].devid);
  return devids;
}

unsigned count_of(starpu_worker_archtype type) {
  return started == nullptr
             ? 0
             : static_cast<unsigned>(std::ranges::count(started->workers, type, &WorkerInfo::type));
}

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

unsigned starpu_worker_get_count() {
  return started == nullptr ? 0 : static_cast<unsigned>(started->workers.size());
}
int starpu_worker_get_count_by_type(starpu_worker_archtype type) {
  return static_cast<int>(type == STARPU_ANY_WORKER ? starpu_worker_get_count() : count_of(type));
}
unsigned starpu_cpu_worker_get_count() { return count_of(STARPU_CPU_WORKER); }
unsigned starpu_cuda_worker_get_count() { return count_of(STARPU_CUDA_WORKER); }
unsigned starpu_opencl_worker_get_count() { return count_of(STARPU_OPENCL_WORKER); }
unsigned starpu_hip_worker_get_count() { return count_of(STARPU_HIP_WORKER); }
unsigned starpu_mpi_ms_worker_get_count() { return count_of(STARPU_MPI_MS_WORKER); }
unsigned starpu_tcpip_ms_worker_get_count() { return count_of(STARPU_TCPIP_MS_WORKER); }

int starpu_worker_get_id() {
  if (acting_worker >= 0 || started == nullptr) return acting_worker;
  const int cpu = started->runtime.this_worker();
  const int id = started->first_cpu + cpu;
  return cpu >= 0 && id < static_cast<int>(started->workers.size()) ? id : -1;
}

unsigned starpu_worker_get_id_check() {
  const int id = starpu_worker_get_id();
  if (id < 0) misuse(__func__, "this thread is not a worker");
  return static_cast<unsigned>(id);
}

starpu_worker_archtype starpu_worker_get_type(int id) {
  return id >= static_cast<int>(starpu_worker_get_count()) ? STARPU_CPU_WORKER
                                                           : worker(__func__, id).type;
}
int starpu_worker_get_devid(int id) { return worker(__func__, id).devid; }
int starpu_worker_get_devnum(int id) {
  const WorkerInfo& info = worker(__func__, id);
  const std::vector<int> devids = devids_of(info.type);
  return static_cast<int>(std::ranges::find(devids, info.devid) - devids.begin());
}
int starpu_worker_get_subworkerid(int id) {
  const WorkerInfo& info = worker(__func__, id);
  const std::vector<int> ids = ids_on(info.type, info.devid);
  return static_cast<int>(std::ranges::find(ids, id) - ids.begin());
}

void starpu_worker_get_name(int id, char* dst, size_t maxlen) {
  std::snprintf(dst, maxlen, "%s", worker(__func__, id).name.c_str());
}

unsigned starpu_worker_get_memory_node(unsigned workerid) {
  return workerid >= starpu_worker_get_count()
             ? STARPU_MAIN_RAM
             : worker(__func__, static_cast<int>(workerid)).memory_node;
}
unsigned starpu_worker_get_local_memory_node() {
  const int id = starpu_worker_get_id();
  return id < 0 ? STARPU_MAIN_RAM : worker(__func__, id).memory_node;
}

unsigned starpu_worker_get_ids_by_type(starpu_worker_archtype type, int* workerids,
                                       unsigned maxsize) {
  const std::vector<int> ids = ids_of(type);
  std::copy_n(ids.begin(), std::min<std::size_t>(ids.size(), maxsize), workerids);
  return ids.size() > maxsize ? static_cast<unsigned>(-ERANGE) : static_cast<unsigned>(ids.size());
}

int starpu_worker_get_by_type(starpu_worker_archtype type, int num) {
  const std::vector<int> ids = ids_of(type);
  return static_cast<std::size_t>(num) < ids.size() ? ids[num] : -1;
}

int starpu_worker_get_by_devid(starpu_worker_archtype type, int devid) {
  const std::vector<int> ids = ids_on(type, devid);
  return ids.empty() ? -1 : ids.front();
}

int starpu_worker_get_devids(starpu_worker_archtype type, int* devids, int num) {
  int count = 0;
  for (const int devid : devids_of(type))
    if (count < num) devids[count++] = devid;
  return count;
}

int starpu_worker_get_stream_workerids(unsigned devid, int* workerids,
                                       starpu_worker_archtype type) {
  const std::vector<int> ids = ids_on(type, static_cast<int>(devid));
  std::ranges::copy(ids, workerids);
  return static_cast<int>(ids.size());
}

void starpu_worker_display_names(FILE* output, starpu_worker_archtype type) {
  starpu_worker_display_count(output, type);
  for (const int id : ids_of(type))
    std::fprintf(output, "\t%s\n", started->workers[id].name.c_str());
}

void starpu_worker_display_count(FILE* output, starpu_worker_archtype type) {
  const int count = starpu_worker_get_count_by_type(type);
  std::fprintf(output, "%d %s worker%s\n", count, starpu_worker_get_type_as_string(type),
               count == 1 ? "" : "s");
}

void starpu_worker_display_all(FILE* output) {
  for (const auto type : {STARPU_CPU_WORKER, STARPU_CUDA_WORKER, STARPU_OPENCL_WORKER})
    starpu_worker_display_names(output, type);
}

void starpu_topology_print(FILE* output) {
  int id = 0;
  for (const WorkerInfo& info : state(__func__).workers)
    std::fprintf(output, "worker %d\tmemory node %u\t%s\n", id++, info.memory_node,
                 info.name.c_str());
}
