#pragma once

#include <functional>

#include "base/spin_lock.hpp"

namespace plait::detail {

/// Whoever holds this is the submitting side. Nothing that blocks, and no kernel, runs under it.
///
/// The quick path of submission may put bookkeeping off. Whoever else takes the lock makes up for
/// that first, and so never has to know.
class SubmitLock {
 public:
  void lock() {
    bare.lock();
    if (is_behind) [[unlikely]]
      catch_up();
  }
  void unlock() { bare.unlock(); }

  /// The same lock, for those who look at no task and at no handle's order.
  SpinLock bare;
  bool is_behind = false;
  std::function<void()> catch_up;  ///< It clears `is_behind`, and does not throw.
};

}  // namespace plait::detail
