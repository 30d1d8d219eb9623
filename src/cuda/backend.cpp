#include <array>
#include <cstdio>

#include <plait/cuda.hpp>

#include "cuda/calls.hpp"
#include "cuda/cuda_device.hpp"

namespace plait::cuda {
namespace {

std::string why_no_device(cudaError_t status) {
  int driver = 0;
  handled(cudaDriverGetVersion(&driver));
  if (driver == 0) return "no NVIDIA driver is installed";
  return text_of(status == cudaSuccess ? cudaErrorNoDevice : status);
}

class CudaBackend final : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "CUDA"; }

  [[nodiscard]] BackendInfo probe() const override {
    BackendInfo info{name(), {}, {}};
    int count = 0;
    cudaError_t status = handled(cudaGetDeviceCount(&count));
    for (int index = 0; status == cudaSuccess && index < count; ++index) {
      cudaDeviceProp properties{};
      status = handled(cudaGetDeviceProperties(&properties, index));
      if (status != cudaSuccess) break;
      std::array<char, 32> bus_id{};
      std::snprintf(bus_id.data(), bus_id.size(), "%04x:%02x:%02x", properties.pciDomainID,
                    properties.pciBusID, properties.pciDeviceID);
      info.devices.push_back({properties.name, properties.totalGlobalMem, false, bus_id.data()});
    }
    if (info.devices.empty()) info.why_absent = why_no_device(status);
    return info;
  }

  [[nodiscard]] std::unique_ptr<detail::Device> open(int index) const override {
    return open_device(index);
  }
};

}  // namespace

const Backend& backend() {
  static const CudaBackend instance;
  return instance;
}

Pinned::Pinned(const void* memory, std::size_t bytes) {
  void* const start = const_cast<void*>(memory);
  if (bytes != 0 &&
      handled(cudaHostRegister(start, bytes, cudaHostRegisterPortable)) == cudaSuccess)
    lock_.reset(start, Destroyer<cudaHostUnregister>());
}

}  // namespace plait::cuda
