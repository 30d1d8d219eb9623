#pragma once

#include <starpu.h>

#include <span>
#include <string>

namespace plait::starpu {

/// The number of an architecture, which is added if it is new. It holds for the whole process.
int comb_of(std::span<const starpu_perfmodel_device> devices);
inline int comb_of(const starpu_perfmodel_arch& arch) {
  return comb_of({arch.devices, static_cast<std::size_t>(arch.ndevices)});
}

/// Such as "cpu0_impl1".
std::string arch_name(const starpu_perfmodel_arch& arch, unsigned implementation);

}  // namespace plait::starpu
