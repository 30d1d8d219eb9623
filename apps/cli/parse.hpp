#pragma once

#include <optional>

#include "cli/command.hpp"

namespace plait::cli {

/// Hands the options their values, and returns the operands, or nothing where `read_command_line`
/// returns false. Options and operands mix. An empty value is a mistake, so that an unset shell
/// variable does not pass for an option that was left out.
std::optional<Words> parse(Command command, int argc, char** argv);

/// What `--help` prints for such a command.
std::string help_text(const Command& command);

}  // namespace plait::cli
