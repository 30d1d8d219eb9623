#pragma once

#include <string_view>

#include <plait/cuda.hpp>
#include <plait/error.hpp>
#include <plait/opencl.hpp>
#include <plait/runtime.hpp>

namespace plait::tool {

/// For a choice of `--device`. "auto" is the CPU: a core must read what it sends to a GPU, and is
/// done with it in less time than the sending takes.
inline Place place_of(std::string_view device) {
  if (device == "cuda") return cuda::device();
  return device == "opencl" ? opencl::device() : cpu;
}

/// For a back end that the user has asked for: starts it, or throws why it has no device.
inline void start_device(Runtime& runtime, const Backend& backend) {
  if (runtime.start(backend) != 0) return;
  const BackendInfo info = probe(backend);
  throw Error("no " + info.name +
              " device: " + (info.devices.empty() ? info.why_absent : "the runtime may use none"));
}

}  // namespace plait::tool
