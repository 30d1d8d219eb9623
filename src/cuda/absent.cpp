// The CUDA back end of a build without the toolkit.
#include <plait/cuda_source.hpp>

#include "device/absent_backend.hpp"
#include "source/module.hpp"

namespace plait {
namespace {

constexpr const char* why = "Plait or this program was built without the CUDA toolkit";

}  // namespace

const Backend& cuda::backend() {
  static const detail::AbsentBackend instance("CUDA", why);
  return instance;
}

cuda::Pinned::Pinned(const void* /*memory*/, std::size_t /*bytes*/) {}

std::unique_ptr<detail::Module> detail::build_cuda(const Source& /*source*/, int /*device*/) {
  throw Error(why);
}

std::unique_ptr<detail::Module> detail::build_ptx(const Source& /*source*/, int /*device*/) {
  throw Error(why);
}

}  // namespace plait
