#include "cuda/compiler.hpp"

#include <cuda.h>
#include <nvrtc.h>

#include <iomanip>
#include <sstream>
#include <vector>

#include "base/shared_library.hpp"

namespace plait::cuda {
namespace {

struct Nvrtc {
  void require(nvrtcResult status) const {
    if (status != NVRTC_SUCCESS) throw Error(nvrtcGetErrorString(status));
  }

  detail::SharedLibrary library{"libnvrtc.so." + std::to_string(CUDA_VERSION / 1000)};
  PLAIT_IMPORT(nvrtcCompileProgram);
  PLAIT_IMPORT(nvrtcCreateProgram);
  PLAIT_IMPORT(nvrtcDestroyProgram);
  PLAIT_IMPORT(nvrtcGetCUBIN);
  PLAIT_IMPORT(nvrtcGetCUBINSize);
  PLAIT_IMPORT(nvrtcGetErrorString);
  PLAIT_IMPORT(nvrtcGetProgramLog);
  PLAIT_IMPORT(nvrtcGetProgramLogSize);
};

std::vector<std::string> options_for(const detail::Source& source, int capability) {
  std::vector<std::string> options{"--gpu-architecture=sm_" + std::to_string(capability)};
  std::istringstream given(source.options);
  for (std::string option; given >> std::quoted(option);) options.push_back(option);
  return options;
}

}  // namespace

std::string compile(const detail::Source& source, int capability) {
  static const Nvrtc nvrtc;
  nvrtcProgram program = nullptr;
  nvrtc.require(nvrtc.nvrtcCreateProgram(&program, source.text.c_str(),
                                         source.path.empty() ? "source" : source.path.c_str(), 0,
                                         nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(
      &program, nvrtc.nvrtcDestroyProgram);
  const auto fetch = [&](auto* get_size, auto* get) {
    std::size_t size = 0;
    nvrtc.require(get_size(program, &size));
    std::string bytes(size, '\0');
    nvrtc.require(get(program, bytes.data()));
    return bytes;
  };

  const auto options = options_for(source, capability);
  std::vector<const char*> pointers;
  pointers.reserve(options.size());
  for (const std::string& option : options) pointers.push_back(option.c_str());
  const nvrtcResult status =
      nvrtc.nvrtcCompileProgram(program, static_cast<int>(pointers.size()), pointers.data());
  if (status != NVRTC_SUCCESS)
    throw Error(std::string(nvrtc.nvrtcGetErrorString(status)) + '\n' +
                fetch(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog));
  return fetch(nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
}

}  // namespace plait::cuda
