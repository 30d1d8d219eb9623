// The runners that are in the modules of the StarPU probe.
#include "module.hpp"
#include "runner.hpp"

namespace bench {
namespace {

std::unique_ptr<Runner> start_from(const char* module, const Setup& setup, bool inserts) {
  return std::unique_ptr<Runner>(
      load_from_module<decltype(start_starpu_probe)>(module, "start_starpu_probe")(setup, inserts));
}

constexpr const char* starpu = "bench-graphs-starpu";
constexpr const char* adapter = "bench-graphs-adapter";

}  // namespace

std::unique_ptr<Runner> start_starpu(const Setup& setup) {
  return start_from(starpu, setup, false);
}
std::unique_ptr<Runner> start_starpu_insert(const Setup& setup) {
  return start_from(starpu, setup, true);
}
std::unique_ptr<Runner> start_adapter(const Setup& setup) {
  return start_from(adapter, setup, false);
}
std::unique_ptr<Runner> start_adapter_insert(const Setup& setup) {
  return start_from(adapter, setup, true);
}

}  // namespace bench
