#include <algorithm>
#include <cctype>

#include <plait/build.hpp>

#include "cli/generate.hpp"
#include "cli/text.hpp"

namespace plait::cli {
namespace {

/// Also spells out what roff would typeset as something else, which could not be pasted in a shell.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char character : text) {
    constexpr std::string_view special = "\\-'`\"^~\n";
    constexpr const char* spelled[] = {"\\e",   "\\-",   "\\(aq", "\\(ga",
                                       "\\(dq", "\\(ha", "\\(ti", " "};
    if (const auto at = special.find(character); at != std::string_view::npos)
      escaped += spelled[at];
    else
      escaped += character;
  }
  return escaped;
}

/// Running text, in lines of the length that mandoc's lint asks for.
std::string prose(const std::string& text) {
  constexpr std::size_t room_for_escapes = 20;
  std::string lines;
  for (const std::string& line : split(wrap(text, room_for_escapes), '\n'))
    lines += roff(line) + '\n';
  return lines;
}

std::string bold(std::string_view text) { return "\\fB" + roff(text) + "\\fR"; }
std::string italic(std::string_view text) { return "\\fI" + roff(text) + "\\fR"; }

std::string tagged(const std::string& tag, const std::string& meaning) {
  return ".TP\n" + tag + '\n' + prose(meaning + '.');
}

std::string tag_of(const Option& option) {
  Words names = option.spellings();
  for (std::string& name : names) name = bold(name);
  const std::string tag = join(names, ", ");
  return option.takes == Takes::nothing ? tag : tag + ' ' + italic(option.shown_value());
}

std::string section(const std::string& title, const std::vector<Entry>& entries) {
  std::string text = entries.empty() ? "" : ".SH " + title + '\n';
  for (const auto& [term, meaning] : entries) text += tagged(bold(term), meaning);
  return text;
}

}  // namespace

std::string man_page(const Command& command, const std::string& date) {
  std::string title = command.name;
  std::ranges::transform(title, title.begin(), [](unsigned char c) { return std::toupper(c); });
  std::string page = ".TH " + roff(title) + " 1 \"" + date + "\" \"Plait " PLAIT_VERSION "\"\n";
  // Hyphens that roff added would look like parts of options and of file names.
  page += ".nh\n.SH NAME\n" + roff(command.name) + " \\-\n" + prose(command.summary);
  page += ".SH SYNOPSIS\n" + bold(command.name) + " [" + italic("OPTIONS") + ']';
  if (!command.operands.empty()) page += ' ' + italic(command.operands);
  page += "\n.SH DESCRIPTION\n" + prose(command.summary + '.');
  for (const std::string& note : command.notes) page += ".PP\n" + prose(note);

  page += ".SH OPTIONS\n";
  for (const Option& option : command.options) page += tagged(tag_of(option), option.explanation());
  page += section("ENVIRONMENT", command.environment) + section("EXIT STATUS", command.statuses);
  const char* opening = ".SH EXAMPLES\n";
  for (const auto& [line, meaning] : command.examples) {
    page += opening + prose(meaning + ':') + ".RS 2\n.EX\n" + roff(line) + "\n.EE\n.RE\n";
    opening = ".PP\n";
  }
  return page;
}

}  // namespace plait::cli
