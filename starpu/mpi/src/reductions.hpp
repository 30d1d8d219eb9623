// Reductions across ranks. Each rank reduces into its own handle, and these meet on the owner.
#pragma once

#include "record.hpp"

namespace plait::starpu::mpi {

void start_reductions();

/// On every rank that sees the task, before it is submitted.
void note_contribution(const char* call, const Group& group, starpu_data_handle_t handle,
                       int contributor);

void merge_if_open(const char* call, starpu_data_handle_t handle);
void merge_all(const char* call);

}  // namespace plait::starpu::mpi
