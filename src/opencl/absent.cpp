// The OpenCL back end of a build without OpenCL. It has no device, so no Context ever exists.
#include <plait/opencl.hpp>

#include "device/absent_backend.hpp"
#include "source/module.hpp"

namespace plait {
namespace {

constexpr const char* why = "Plait was built without OpenCL";

}  // namespace

const Backend& opencl::backend() {
  static const detail::AbsentBackend instance("OpenCL", why);
  return instance;
}

const char* opencl::status_name(int /*status*/) { return nullptr; }

std::unique_ptr<detail::Module> detail::build_opencl(const Source& /*source*/, int /*device*/) {
  throw Error(why);
}

}  // namespace plait
