#include "wc/command/gnu_parser.hpp"

#include <getopt.h>

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "cli/text.hpp"

namespace plait::wc {
namespace {

/// The long form of option number i has this code plus i, which is no letter's.
constexpr int first_long_code = 256;

std::string gnu_help(const cli::Command& command) {
  constexpr std::size_t column = 25;
  std::string text = command.usage() + command.summary + ".\n\n";
  for (const cli::Option& each : command.options) {
    std::string names = (each.letter.empty() ? "      " : "  ") + cli::join(each.spellings(), ", ");
    if (each.takes != cli::Takes::nothing) names += '=' + each.placeholder;
    for (const std::string& line : cli::split(cli::wrap(each.explanation(), column), '\n')) {
      names.resize(std::max(column, names.size() + 1), ' ');
      text += std::exchange(names, "") + line + '\n';
    }
  }
  return text + '\n' + command.footer() + '\n';
}

const cli::Option& option_of(const cli::Command& command, int code) {
  if (code >= first_long_code) return command.options[code - first_long_code];
  for (const cli::Option& each : command.options)
    if (each.letter[0] == code) return each;
  // getopt_long has named the mistake.
  throw std::invalid_argument("run with --help for the options");
}

/// The one choice that starts with `word`.
const std::string& choose(const cli::Option& option, const std::string& word) {
  const auto fits = [&](const std::string& choice) { return choice.starts_with(word); };
  if (std::ranges::count_if(option.choices, fits) != 1)
    throw std::invalid_argument(option.title() + " cannot be '" + word + "'; choose from " +
                                cli::join(option.choices, " "));
  return *std::ranges::find_if(option.choices, fits);
}

void read_options(const cli::Command& command, int argc, char** argv) {
  std::string letters;
  std::vector<option> names;
  for (int code = first_long_code; const cli::Option& each : command.options) {
    const bool has_value = each.takes != cli::Takes::nothing;
    const int kind = has_value ? required_argument : no_argument;
    if (!each.letter.empty()) letters += has_value ? each.letter + ':' : each.letter;
    names.push_back({each.name.c_str(), kind, nullptr, code});
    for (const std::string& start : each.abbreviations)
      names.push_back({start.c_str(), kind, nullptr, code});
    ++code;
  }
  names.emplace_back();
  for (int code = 0;
       (code = getopt_long(argc, argv, letters.c_str(), names.data(), nullptr)) >= 0;) {
    const cli::Option& found = option_of(command, code);
    const std::string value = found.takes == cli::Takes::nothing ? "" : optarg;
    found.take(found.takes == cli::Takes::choice ? choose(found, value) : value);
  }
}

}  // namespace

std::optional<std::span<char* const>> parse_as_gnu(cli::Command command, int argc, char** argv) {
  const auto read = [&](const cli::Command& all) { read_options(all, argc, argv); };
  if (!cli::read_command_line(std::move(command), argc, argv, {"--help", gnu_help, read}))
    return {};
  return std::span(argv + std::min(optind, argc), argv + argc);
}

}  // namespace plait::wc
