// The CUDA back end. This header needs no CUDA toolkit, and works in a build without one.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <plait/backend.hpp>
#include <plait/build.hpp>
#include <plait/kernel.hpp>

struct CUstream_st;

/// `plait::cuda::impl(function)`, or nothing in a build without CUDA, where `function` need not
/// exist. With it, one source file serves both builds.
#if PLAIT_HAS_CUDA
#define PLAIT_CUDA_IMPL(...) ::plait::cuda::impl(__VA_ARGS__)
#else
#define PLAIT_CUDA_IMPL(...) ::plait::NoImpl()
#endif

namespace plait::cuda {

const Backend& backend();

/// Ties a task to one CUDA device, or to any of them.
inline Place device(int index = -1) { return {.backend = &backend(), .index = index}; }

/// What a CUDA implementation gets first. The device is current; all work goes into `stream()`.
class Context {
 public:
  Context(int device, CUstream_st* stream) : device_(device), stream_(stream) {}

  static const Backend& backend() { return cuda::backend(); }
  [[nodiscard]] int device() const { return device_; }
  [[nodiscard]] CUstream_st* stream() const { return stream_; }

  /// This stream's own `T`, constructed from the context at first use and kept until the runtime
  /// stops. It suits library handles and workspaces.
  template <class T>
  T& local() {
    static char key = 0;
    for (const auto& [id, object] : locals_)
      if (id == &key) return *static_cast<T*>(object.get());
    auto made = std::make_shared<T>(*this);
    locals_.emplace_back(&key, made);
    return *made;
  }

 private:
  int device_;
  CUstream_st* stream_;
  std::vector<std::pair<const void*, std::shared_ptr<void>>> locals_;
};

/// Marks a function as a kernel's CUDA implementation.
template <class Fn>
constexpr DeviceImpl<Context, Fn> impl(Fn function) {
  return {std::move(function)};
}

/// Page-locks the program's memory while it lives, which makes copies several times faster.
/// It starts CUDA. Where memory cannot be locked, or there is no GPU, it does nothing.
class Pinned {
 public:
  template <class T, std::size_t Extent>
  explicit Pinned(std::span<T, Extent> memory) : Pinned(memory.data(), memory.size_bytes()) {}
  Pinned(const void* memory, std::size_t bytes);

 private:
  std::shared_ptr<void> lock_;
};

}  // namespace plait::cuda
