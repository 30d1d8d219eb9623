// The untyped half of Data<T>.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <plait/access.hpp>
#include <plait/backend.hpp>

namespace plait::detail {

/// Starts and merges the private copies of a reduction. Both work on host views.
struct Reducer {
  virtual ~Reducer() = default;
  virtual void start(const void* view) const = 0;
  virtual void merge(const void* into, const void* from) const = 0;
};

/// One counted reference to a node.
class Handle {
 public:
  Handle() = default;
  /// Takes over a reference that the core has already counted.
  explicit Handle(Node* node) noexcept : node_(node) {}
  Handle(const Handle& other) noexcept;
  Handle(Handle&& other) noexcept : node_(std::exchange(other.node_, nullptr)) {}
  Handle& operator=(Handle other) noexcept {
    std::swap(node_, other.node_);
    return *this;
  }
  ~Handle() {
    if (node_ != nullptr) release();
  }

  [[nodiscard]] Node* node() const noexcept { return node_; }
  /// Hands the counted reference over to the caller.
  [[nodiscard]] Node* detach() noexcept { return std::exchange(node_, nullptr); }
  [[nodiscard]] const void* host_view() const;
  [[nodiscard]] std::string name() const;
  void set_name(std::string_view name) const;
  void set_reducer(std::shared_ptr<const Reducer> reducer) const;
  void invalidate() const;
  void prefetch(const Place& place) const;

  /// Returns handles for `count` disjoint views into this handle's host memory.
  [[nodiscard]] std::vector<Handle> partition(const void* views, std::size_t count,
                                              bool known_good) const;

 private:
  void release() noexcept;

  Node* node_ = nullptr;
};

[[noreturn]] void throw_error(const char* message);

}  // namespace plait::detail
