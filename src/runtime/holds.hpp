// Holds that need no waiting thread.
#pragma once

#include <memory>
#include <span>

#include "runtime/batch.hpp"
#include "sched/hold.hpp"

namespace plait::detail {

std::shared_ptr<Hold> record_hold(Batch& batch, std::span<const Use> uses,
                                  std::span<const Task> after, unsigned flags = 0);

/// `Waits::is_free` and `Waits::request` with no submission between them. Null if it is not free.
std::shared_ptr<Hold> request_if_free(Core& core, Use use);

}  // namespace plait::detail
