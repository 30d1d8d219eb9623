#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <stdexcept>
#include <string>

namespace bench {

/// A module lies beside this program. Each run has a process of its own, so no two ever meet.
inline std::filesystem::path module_path(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").replace_filename(name + ".so");
}

template <class Function>
Function* load_from_module(const std::string& name, const char* symbol) {
  void* const library = dlopen(module_path(name).c_str(), RTLD_NOW);
  void* const entry = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (entry == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Function*>(entry);
}

}  // namespace bench
