#pragma once

#include <span>

#include "groups.hpp"

namespace plait::starpu::mpi {

/// The rank that a policy picks for a task, unchecked.
int choose_rank(const char* call, const Group& group, std::span<starpu_data_descr> accesses,
                int policy);

}  // namespace plait::starpu::mpi
