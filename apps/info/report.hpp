#pragma once

#include <string>

#include "machine.hpp"

namespace plait::info {

std::string as_text(const Machine& machine);
std::string as_json(const Machine& machine);

}  // namespace plait::info
