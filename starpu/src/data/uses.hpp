#pragma once

#include "data/datum.hpp"

namespace plait::starpu {

/// What tasks and the program's own accesses have in common.
detail::Use prepare_use(const char* call, Datum& data, int mode, bool ordered);

}  // namespace plait::starpu
