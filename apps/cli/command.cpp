#include "cli/command.hpp"

#include <iostream>
#include <utility>

#include <plait/build.hpp>

#include "cli/generate.hpp"
#include "cli/text.hpp"

namespace plait::cli {
namespace {

/// Ends the reading, at an option that only asks for a text.
struct Answer {
  std::string text;
};

/// These are no options, so no help shows them and they take no abbreviation from the real ones.
void answer_the_build(const Command& command, int argc, char** argv) {
  const std::string_view request = argc > 1 ? argv[1] : "";
  if (request == "--generate=man") throw Answer{man_page(command, argc > 2 ? argv[2] : "")};
  if (request == "--generate=bash") throw Answer{bash_completion(command)};
  if (request == "--generate=zsh") throw Answer{zsh_completion(command)};
  if (request == "--generate=fish") throw Answer{fish_completion(command)};
}

}  // namespace

std::string Command::usage() const {
  return "Usage: " + name + " [OPTIONS]" + (operands.empty() ? "" : " ") + operands + '\n';
}

std::string Command::footer() const {
  Words paragraphs;
  for (const std::string& note : notes) paragraphs.push_back(wrap(note, 0));
  for (const auto& [line, meaning] : examples)
    paragraphs.push_back(wrap(meaning + ':', 0).append("\n  ").append(line));
  return join(paragraphs, "\n\n");
}

bool read_command_line(Command command, int argc, char** argv, const Parser& parser) {
  command.options.emplace_back(parser.help_names, Takes::nothing, "", "Print the help and exit",
                               [&](const std::string&) { throw Answer{parser.help(command)}; });
  command.options.emplace_back(
      "--version", Takes::nothing, "", "Print the version and exit",
      [&](const std::string&) { throw Answer{command.name + " " PLAIT_VERSION "\n"}; });
  try {
    answer_the_build(command, argc, argv);
    parser.read(command);
    return true;
  } catch (const Answer& answer) {
    std::cout << answer.text;
    return false;
  }
}

}  // namespace plait::cli
