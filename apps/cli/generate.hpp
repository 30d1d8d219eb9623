// What is written from a command's description.
#pragma once

#include <string>

#include "cli/command.hpp"

namespace plait::cli {

std::string man_page(const Command& command, const std::string& date);
std::string bash_completion(const Command& command);
std::string zsh_completion(const Command& command);
std::string fish_completion(const Command& command);

}  // namespace plait::cli
