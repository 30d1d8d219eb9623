// The scripts that complete a command's options, their choices and file names in three shells.
// Names of options and choices are plain words. Help and placeholders can hold anything.
#include "cli/generate.hpp"
#include "cli/text.hpp"

namespace plait::cli {
namespace {

std::string zsh_word(const std::string& text) {
  return '\'' + join(split(text, '\''), "'\\''") + '\'';
}

std::string fish_word(const std::string& text) { return '\'' + escape(text, "\\'") + '\''; }

/// How bash completes an option's value: from `words`, after the `start` that is kept.
std::string bash_case(const Option& option) {
  std::string line = "    " + join(option.spellings(), " | ") + ") ";
  if (option.takes == Takes::file) return line + "compopt -o default ;;\n";
  line += "words=(" + join(option.choices, " ") + ')';
  return line + (option.takes == Takes::list ? " start=${2%\"${2##*,}\"} ;;\n" : " ;;\n");
}

/// It ends at a colon, and is expanded like a prompt.
std::string zsh_message(const std::string& text) {
  return join(split(escape(text, ":"), '%'), "%%");
}

std::string zsh_action(const Option& option) {
  if (option.takes == Takes::file) return "_files";
  if (option.takes == Takes::list) return "_sequence -d compadd - " + join(option.choices, " ");
  return option.choices.empty() ? " " : '(' + join(option.choices, " ") + ')';
}

std::string fish_value(const Option& option) {
  if (option.takes == Takes::nothing) return "";
  if (option.takes == Takes::file) return " -rF";
  if (option.choices.empty()) return " -x";
  if (option.takes != Takes::list) return " -xa " + fish_word(join(option.choices, " "));
  // Each choice goes after the part of the list that is complete.
  return " -xa " + fish_word("(commandline -ct | string replace -ar '^-[^=]*=|[^,=]*$' ''){" +
                             join(option.choices, ",") + '}');
}

}  // namespace

std::string bash_completion(const Command& command) {
  const std::string function = '_' + join(split(command.name, '-'), "_");
  Words names;
  std::string values;
  for (const Option& option : command.options) {
    for (const std::string& name : option.spellings()) names.push_back(name);
    // Where the value can be left out, a file or another option follows, as after a flag.
    if (option.takes != Takes::nothing && !option.is_operand) values += bash_case(option);
  }
  // With "default" and no reply, readline completes and quotes file names itself.
  const char* const operands = command.operands.empty() ? ":" : "compopt -o default";
  std::string script = "# shellcheck shell=bash\n" + function + R"(() {
  local option=$3 start='' words=() word
  # Bash makes three words of --name=value.
  if [[ $option == = ]]; then option=${COMP_WORDS[COMP_CWORD - 2]}; fi
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    if [[ $word == -- ]]; then option=--; fi
  done
  case $option in
)";
  script += values + "    *) if [[ $2 == -* && $option != -- ]]; then\n";
  script += "      words=(" + join(names, " ") + ")\n    else " + operands + "; fi ;;";
  script += R"(
  esac
  COMPREPLY=()
  for word in "${words[@]}"; do
    if [[ $start$word == "$2"* ]]; then COMPREPLY+=("$start$word"); fi
  done
}
)";
  return script + "complete -F " + function + ' ' + command.name + '\n';
}

std::string zsh_completion(const Command& command) {
  std::string script = "#compdef " + command.name + "\n_arguments -s -S";
  for (const Option& option : command.options) {
    for (const std::string& name : option.spellings()) {
      std::string spec = '(' + join(option.spellings(), " ") + ')' + name;
      const bool has_value = option.takes != Takes::nothing;
      if (has_value) spec += name.starts_with("--") ? '=' : '+';
      spec += '[' + escape(option.help, "\\[]:$`") + ']';
      if (has_value)
        spec += (option.is_operand ? "::" : ":") + zsh_message(option.placeholder) + ':' +
                zsh_action(option);
      script += " \\\n  " + zsh_word(spec);
    }
  }
  return script + (command.operands.empty() ? "\n" : " \\\n  '*:file:_files'\n");
}

std::string fish_completion(const Command& command) {
  const std::string start = "complete -c " + command.name;
  std::string script = command.operands.empty() ? start + " -f\n" : "";
  for (const Option& option : command.options) {
    script += start;
    if (!option.letter.empty()) script += " -s " + option.letter;
    if (!option.name.empty()) script += " -l " + option.name;
    // Fish takes the word after an option for its value only if that is required.
    if (!option.is_operand) script += fish_value(option);
    script += " -d " + fish_word(option.help) + '\n';
  }
  return script;
}

}  // namespace plait::cli
