#pragma once

#include <memory>
#include <type_traits>

#include <plait/access.hpp>
#include <plait/detail/handle.hpp>

namespace plait {
namespace detail {

class Core;
struct Hold;

/// The untyped half of Scoped.
class HeldAccess {
 public:
  HeldAccess(Core& core, Use use);
  HeldAccess(const HeldAccess&) = delete;
  HeldAccess& operator=(const HeldAccess&) = delete;
  ~HeldAccess();

  [[nodiscard]] const void* view() const { return handle_.host_view(); }

 private:
  Handle handle_;
  std::shared_ptr<Hold> hold_;
};

}  // namespace detail

/// The program's own access to one handle, ordered like a task that lasts as long as this object.
/// It belongs to the thread that acquired it.
template <class T, bool Writable>
class Scoped {
 public:
  Scoped(detail::Core& core, Access<T, Writable> access) : held_(core, access.use) {}

  /// What a CPU kernel would get: a reference to a variable, else a view.
  decltype(auto) operator*() const { return detail::argument<T, Writable, false>(held_.view()); }

  auto operator->() const {
    if constexpr (HasLayout<T>)
      return Arrow<decltype(**this)>{**this};
    else
      return std::addressof(**this);
  }

 private:
  template <class View>
  struct Arrow {
    View view;
    const View* operator->() const { return &view; }
  };

  detail::HeldAccess held_;
};

}  // namespace plait
