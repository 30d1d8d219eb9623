// The CUDA back end of a build without the toolkit.
#include <plait/cuda.hpp>
#include <plait/error.hpp>

#include "device/device.hpp"

namespace plait::cuda {
namespace {

class AbsentBackend final : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "CUDA"; }
  [[nodiscard]] BackendInfo probe() const override {
    return {name(), {}, "Plait was built without the CUDA toolkit"};
  }
  [[nodiscard]] std::unique_ptr<detail::Device> open(int /*index*/) const override {
    throw Error(probe().why_absent);
  }
};

}  // namespace

const Backend& backend() {
  static const AbsentBackend instance;
  return instance;
}

Pinned::Pinned(const void* /*memory*/, std::size_t /*bytes*/) {}

}  // namespace plait::cuda
