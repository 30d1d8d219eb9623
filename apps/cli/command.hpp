// The one description of a command, from which come its parsing, its --help, its man page and its
// shell completions. All texts are plain: each generator wraps and escapes them as it must.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/option.hpp"

namespace plait::cli {

/// An exit status, an environment variable or an example, with what it means.
struct Entry {
  std::string term;
  std::string meaning;
};

struct Command {
  std::string name;
  std::string summary;     ///< One line without a full stop.
  std::string operands{};  ///< Files, as in "[FILE...]". Empty: there are none.
  std::vector<Option> options{};
  Words notes{};  ///< Paragraphs.
  std::vector<Entry> examples{};
  std::vector<Entry> environment{};
  std::vector<Entry> statuses{};

  /// The parts of `--help` before and after the options.
  [[nodiscard]] std::string usage() const;
  [[nodiscard]] std::string footer() const;
};

/// A library that reads command lines.
struct Parser {
  const char* help_names;
  std::function<std::string(const Command&)> help;
  /// Hands the options their values. Throws `std::invalid_argument` for a mistake.
  std::function<void(const Command&)> read;
};

/// Returns false if there is no more to do, since it has answered on `std::cout`: to `--help`, to
/// `--version`, or to the build's `--generate=man DATE`, `=bash`, `=zsh` or `=fish`.
bool read_command_line(Command command, int argc, char** argv, const Parser& parser);

}  // namespace plait::cli
