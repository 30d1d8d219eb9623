#pragma once

#include <functional>
#include <string>

namespace bench {

/// Calls `function` in a process of its own, so that no runtime meets another's threads, heap or
/// CPU affinity. The calling process must have no other thread. Throws if `function` does.
double in_child(const std::string& what, const std::function<double()>& function);

}  // namespace bench
