#pragma once

#include <dlfcn.h>

#include <string>
#include <utility>

#include <plait/error.hpp>

namespace plait::detail {

/// A library that is loaded when first needed, so that programs start on machines without it.
/// It stays loaded.
class SharedLibrary {
 public:
  explicit SharedLibrary(std::string name)
      : name_(std::move(name)), handle_(dlopen(name_.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) throw Error(dlerror());
  }

  /// Null if this version lacks the function.
  template <class F>
  F* find(const char* name) const {
    return reinterpret_cast<F*>(dlsym(handle_, name));
  }

  template <class F>
  F* get(const char* name) const {
    F* const function = find<F>(name);
    if (function == nullptr) throw Error("the installed " + name_ + " lacks " + name);
    return function;
  }

 private:
  std::string name_;
  void* handle_;
};

/// Declares a member that has the name and the type of a function in the member `library`.
// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define PLAIT_IMPORT(name) decltype(::name)* name = library.get<decltype(::name)>(#name)

}  // namespace plait::detail
