// Naming a back end makes the linker look for the libraries behind it.
#include <plait/cuda.hpp>

int main() {
  const auto cuda = plait::probe(plait::cuda::backend());
  return cuda.devices.empty() == cuda.why_absent.empty() ? 1 : 0;
}
