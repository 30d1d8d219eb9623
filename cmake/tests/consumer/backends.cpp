// A shared library. Naming a back end makes the linker look for the libraries behind it.
#include <plait/cuda.hpp>
#include <plait/opencl.hpp>

bool each_backend_has_devices_or_says_why() {
  for (const plait::Backend* backend : {&plait::cuda::backend(), &plait::opencl::backend()}) {
    const auto found = plait::probe(*backend);
    if (found.devices.empty() == found.why_absent.empty()) return false;
  }
  return true;
}
