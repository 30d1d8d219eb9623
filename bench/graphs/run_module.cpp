// Loads the StarPU probe from beside this program. Each run has a process of its own, so the two
// libraries never meet.
#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>

#include "runner.hpp"

namespace bench {
namespace {

std::unique_ptr<Runner> start_from(const char* module, const Setup& setup, bool inserts) {
  const auto path = std::filesystem::read_symlink("/proc/self/exe").replace_filename(module);
  void* const library = dlopen(path.c_str(), RTLD_NOW);
  void* const entry = library != nullptr ? dlsym(library, "start_starpu_probe") : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());
  return std::unique_ptr<Runner>(
      reinterpret_cast<decltype(&start_starpu_probe)>(entry)(setup, inserts));
}

constexpr const char* starpu = "bench-graphs-starpu.so";
constexpr const char* adapter = "bench-graphs-adapter.so";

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
