#pragma once

#include <functional>
#include <string_view>

namespace plait::tool {

/// The frame of a tool's `main`. An exception, or standard output that cannot be written, ends in
/// a message and status 1. A closed pipe ends the tool quietly.
int run(const char* name, const std::function<int()>& body);

/// Prints "tool: message" on standard error, clear of any progress bar.
void say(std::string_view message);

/// Writes to standard output at once and in one piece, past the buffer of `std::cout`, or throws.
void print(std::string_view bytes);

}  // namespace plait::tool
