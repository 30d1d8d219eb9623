#include "devices/workers.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include <plait/cuda.hpp>
#include <plait/opencl.hpp>

#include "base/environment.hpp"
#include "base/lifecycle.hpp"
#include "runtime/core.hpp"
#include "sched/driver.hpp"
#include "workers/identity.hpp"

namespace plait::starpu {
namespace {

constexpr const char* init = "starpu_init";

std::vector<Stream> all_streams;

/// What the configuration asks of one kind of device.
struct Request {
  starpu_worker_archtype type;
  std::string word;  ///< As in the names of variables.
  const Backend& backend;
  int count;
  int most;
  const unsigned* named;  ///< Null unless the program has chosen the devices.
};

/// Runs a function in a worker's stream, with the core's launch context.
void run_in(Runtime& runtime, const WorkerInfo& worker, const std::function<void(void*)>& call) {
  const TaskOptions options{.name = "set up a worker", .on = worker.place};
  const auto body = [&call](auto& context) { call(&context); };
  runtime.wait(worker.type == STARPU_CUDA_WORKER ? runtime.submit(options, cuda::impl(body))
                                                 : runtime.submit(options, opencl::impl(body)));
}

int enter(void* context) {
  return std::ranges::find(all_streams, context, &Stream::context)->worker;
}

/// The devices that may have a worker, as indices of the core's list.
std::vector<std::size_t> eligible(const State& state, const BackendInfo& info) {
  const bool only_cpus = is_switched_on("STARPU_OPENCL_ONLY_ON_CPUS");
  const bool cpus = only_cpus || is_switched_on("STARPU_OPENCL_ON_CPUS");
  const auto drivers = state.core.executor.devices.drivers();
  std::vector<std::size_t> found;
  for (std::size_t index = 0; index < info.devices.size(); ++index) {
    const DeviceInfo& device = info.devices[index];
    const bool is_driven = std::ranges::any_of(drivers, [&](const auto& driver) {
      return !device.bus_id.empty() && driver->facts.bus_id == device.bus_id;
    });
    if (!is_driven && (device.is_cpu ? cpus : !only_cpus || info.name == "CUDA"))
      found.push_back(index);
  }
  return found;
}

/// The devids to start, among so many.
std::vector<int> chosen(const Request& request, int available) {
  std::vector<int> devids = ids_from(("STARPU_WORKERS_" + request.word + "ID").c_str());
  if (devids.empty() && request.named != nullptr) {
    const int count = std::min(request.count < 0 ? available : request.count, request.most);
    devids.assign(request.named, request.named + count);
  } else if (devids.empty()) {
    devids.resize(available);
    std::iota(devids.begin(), devids.end(), 0);
  }
  if (request.count >= 0 && std::cmp_greater(devids.size(), request.count))
    devids.resize(request.count);
  std::erase_if(devids, [&](int devid) { return devid < 0 || devid >= available; });
  if (std::cmp_less(devids.size(), request.count) && available > 0)
    warn(init, std::to_string(request.count) + " " + request.word +
                   " devices were asked for, but " + std::to_string(devids.size()) + " can be had");
  return devids;
}

std::size_t memory_limit(const Request& request, int devid) {
  const std::string start = "STARPU_LIMIT_" + request.word + "_";
  const auto general = number_from((start + "MEM").c_str());
  const auto own = number_from((start + std::to_string(devid) + "_MEM").c_str());
  return static_cast<std::size_t>(std::max(0, own.value_or(general.value_or(0)))) << 20;
}

void start_devices(State& state, const Request& request, unsigned streams_each) {
  detail::Devices& devices = state.core.executor.devices;
  detail::Family& family = devices.family(request.backend);
  detail::Devices::seal(family);
  if (request.count == 0) return;

  const BackendInfo& info = devices.list(family);
  const auto indices = eligible(state, info);
  for (const int devid :
       chosen(request, std::min(request.most, static_cast<int>(indices.size())))) {
    const std::size_t index = indices[devid];
    const std::string name = info.name + " " + std::to_string(devid);
    const detail::Driver* driver =
        devices.start(family, index, {memory_limit(request, devid), streams_each});
    if (driver == nullptr) {
      warn(init, name + " does not start: " + info.why_absent);
      continue;
    }
    Place place = driver->facts.place;
    place.stream = 0;
    state.add_device(request.type, place, name + " (" + info.devices[index].name + ")");
    state.workers.back().devid = devid;
    state.kinds[request.type].backend = &request.backend;
    state.kinds[request.type].enter = enter;
  }
}

void start(State& state) {
  const starpu_conf& conf = state.conf;
  const int per_gpu = std::clamp(number_from("STARPU_NWORKER_PER_CUDA").value_or(1), 1,
                                 static_cast<int>(detail::QueuePicker::most_streams));
  start_devices(state,
                {STARPU_CUDA_WORKER, "CUDA", cuda::backend(), conf.ncuda, STARPU_MAXCUDADEVS,
                 conf.use_explicit_workers_cuda_gpuid != 0 ? conf.workers_cuda_gpuid : nullptr},
                per_gpu);
  const std::vector<WorkerInfo> gpus = state.workers;
  start_devices(
      state,
      {STARPU_OPENCL_WORKER, "OPENCL", opencl::backend(), conf.nopencl, STARPU_MAXOPENCLDEVS,
       conf.use_explicit_workers_opencl_gpuid != 0 ? conf.workers_opencl_gpuid : nullptr},
      1);
#ifdef STARPU_USE_CUDA
  state.kinds[STARPU_CUDA_WORKER].drain = drain_cuda;
#endif
#ifdef STARPU_USE_OPENCL
  state.kinds[STARPU_OPENCL_WORKER].drain = drain_opencl;
#endif

  for (const WorkerInfo& first : gpus) {
    for (int stream = 1; stream < per_gpu; ++stream) {
      WorkerInfo& more = state.workers.emplace_back(first);
      more.place.stream = static_cast<short>(stream);
      more.name.insert(more.name.find(" ("), "." + std::to_string(stream));
      ++state.first_cpu;
    }
  }
  for (const WorkerInfo& worker : state.workers) {
    run_in(state.runtime, worker, [&](void* context) {
      all_streams.push_back(
          {worker.type, static_cast<int>(all_streams.size()), worker.devid, context});
    });
  }
}

void stop(State& /*state*/) { all_streams.clear(); }

const Enlisted devices_family{{.stage = Lifecycle::Stage::devices, .start = start, .stop = stop}};

}  // namespace

std::span<const Stream> streams() { return all_streams; }

const Stream& local_stream(const char* call, starpu_worker_archtype type) {
  const auto id = static_cast<std::size_t>(acting_worker);
  if (id >= all_streams.size() || all_streams[id].type != type) [[unlikely]]
    misuse(call, std::string("only a codelet or a callback on a worker of type ") +
                     starpu_worker_get_type_as_string(type) + " can call it");
  return all_streams[id];
}

const Stream& stream_of_device(const char* call, starpu_worker_archtype type, int devid) {
  for (const Stream& stream : all_streams)
    if (stream.type == type && stream.devid == devid) return stream;
  misuse(call, std::string("no worker drives ") + starpu_worker_get_type_as_string(type) +
                   " device " + std::to_string(devid));
}

void on_each_stream(starpu_worker_archtype type, const std::function<void(const Stream&)>& call) {
  for (const Stream& stream : all_streams) {
    if (stream.type != type) continue;
    run_in(started->runtime, started->workers[stream.worker], [&](void* context) {
      const ActingAs acting(stream.worker);
      started->kinds[type].drain(context);
      call(stream);
    });
  }
}

}  // namespace plait::starpu

void starpu_hipblas_init() {}
void starpu_hipblas_shutdown() {}
