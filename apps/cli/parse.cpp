// The one file that includes CLI11, which takes longer to compile than most of the programs.
#include "cli/parse.hpp"

#include <CLI/CLI.hpp>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "cli/text.hpp"

namespace plait::cli {
namespace {

constexpr std::size_t help_column = 22;

bool looks_like_option(const std::string& word) { return word.size() > 1 && word.front() == '-'; }

class Layout : public CLI::Formatter {
 public:
  explicit Layout(std::string usage) : usage_(std::move(usage)) { column_width(help_column); }
  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return usage_;
  }

 private:
  std::string usage_;
};

/// Each part of a list is checked. Any other value has one part.
std::string objection(const Option& option, const std::string& value) {
  if (value.empty()) return "the value is empty";
  if (option.takes != Takes::choice && option.takes != Takes::list) return "";
  for (const std::string& part : option.takes == Takes::list ? split(value, ',') : Words{value}) {
    if (part.empty()) return "a part of " + value + " is empty";
    if (std::string text = CLI::IsMember(option.choices)(part); !text.empty()) return text;
  }
  return "";
}

void add_to(CLI::App& app, const Command& command, const Option& option) {
  const std::string names = join(option.spellings(), ",");
  const std::string help = wrap(option.explanation(), help_column);
  if (option.takes == Takes::nothing) {
    app.add_flag_callback(
        names, [&] { option.take(""); }, help);
    return;
  }
  CLI::Option* added = app.add_option_function<std::string>(names, option.take, help);
  added->option_text(option.shown_value())->type_name(option.placeholder)->take_last();
  added->check([&](const std::string& value) { return objection(option, value); });
  // Where no word can be a file, spaces separate a list too.
  if (option.takes == Takes::list && command.operands.empty())
    added->expected(1, -1)->allow_extra_args()->join(',');
}

std::unique_ptr<CLI::App> make_app(const Command& command) {
  auto app = std::make_unique<CLI::App>(wrap(command.summary + '.', 0), command.name);
  app->formatter(std::make_shared<Layout>(command.usage()));
  app->footer(command.footer());
  app->set_help_flag();
  // Files are no CLI11 positional, which would read the name "[a,b]" as a list.
  app->allow_extras(!command.operands.empty());
  for (const Option& option : command.options) add_to(*app, command, option);
  return app;
}

/// CLI11 would take the next word for a value that is empty or left out, and so make an input an
/// output.
void complete_values(const Command& command, Words& words) {
  for (std::size_t i = 0; i < words.size() && words[i] != "--"; ++i) {
    for (const Option& option : command.options) {
      if (words[i] == option.title() + '=')
        throw CLI::ValidationError(option.title(), objection(option, ""));
      if (words[i] != option.title() || !option.is_operand) continue;
      if (i + 1 == words.size() || looks_like_option(words[i + 1]) ||
          option.is_operand(words[i + 1]))
        words[i] += "=-";
    }
  }
}

Words read_words(const Command& command, Words words) try {
  complete_values(command, words);
  std::ranges::reverse(words);
  const auto app = make_app(command);
  app->parse(words);

  Words operands;
  bool options_ended = false;
  for (std::string& word : app->remaining()) {
    if (options_ended || !looks_like_option(word))
      operands.push_back(std::move(word));
    else if (word == "--")
      options_ended = true;
    else
      throw CLI::ExtrasError({word});
  }
  if (command.operands.empty() && !operands.empty()) throw CLI::ExtrasError(operands);
  return operands;
} catch (const CLI::ParseError& error) {
  throw std::invalid_argument(error.what() + std::string("; run with --help for the options"));
}

}  // namespace

std::string help_text(const Command& command) { return make_app(command)->help(); }

std::optional<Words> parse(Command command, int argc, char** argv) {
  std::optional<Words> operands;
  read_command_line(std::move(command), argc, argv,
                    {"-h,--help", help_text, [&](const Command& all) {
                       operands = read_words(all, {argv + 1, argv + argc});
                     }});
  return operands;
}

}  // namespace plait::cli
