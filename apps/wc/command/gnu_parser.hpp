#pragma once

#include <optional>
#include <span>

#include "cli/command.hpp"

namespace plait::wc {

/// Like `cli::parse`, but through getopt_long, as in GNU wc. Scripts rely on its abbreviations, and
/// on how POSIXLY_CORRECT ends the options at the first file. It also starts sooner than CLI11.
std::optional<std::span<char* const>> parse_as_gnu(cli::Command command, int argc, char** argv);

}  // namespace plait::wc
