// Making and ending the parts of a handle. The core switches between a whole and its parts.
#pragma once

#include <span>
#include <vector>

#include "data/datum.hpp"

namespace plait::starpu {

std::vector<starpu_data_handle_t> make_parts(const char* call, Datum& whole,
                                             starpu_data_filter* filter);

/// It does not wait. Their values go back to the whole.
void drop_parts(const char* call, Datum& whole, std::span<const starpu_data_handle_t> parts);

}  // namespace plait::starpu
