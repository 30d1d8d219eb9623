#pragma once

#include <starpu.h>

/// Each epoch begins with a task that updates the handle, and its tasks read the handle. So one
/// flag serves all epochs.
struct starpu_transaction {
  starpu_data_handle_t handle = nullptr;
  int (*decide)(void* buffer, void* argument) = nullptr;
  int epoch_runs = 0;
};
