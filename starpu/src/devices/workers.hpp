// Device workers. StarPU's programs keep state for each worker, such as a library handle or a
// workspace, and count on its kernels running in turn. So a worker is one stream of a device.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "base/state.hpp"

namespace plait::starpu {

struct Stream {
  starpu_worker_archtype type;
  int worker;
  int devid;
  void* context;  ///< The core's launch context: a cuda::Context or an opencl::Context.
};

/// Empty while the runtime is not started.
std::span<const Stream> streams();

/// The stream of the worker whose kernel or callback this thread runs. Misuse if it has none.
const Stream& local_stream(const char* call, starpu_worker_archtype type);

/// The first stream of a device. Misuse if it has no worker.
const Stream& stream_of_device(const char* call, starpu_worker_archtype type, int devid);

/// Calls the function in turn as each worker of the type, after the tasks that are in its stream.
void on_each_stream(starpu_worker_archtype type, const std::function<void(const Stream&)>& call);

/// These wait until a stream is empty. Each exists only in a build with its back end.
void drain_cuda(void* context);
void drain_opencl(void* context);

}  // namespace plait::starpu
