// One option of a command: what it is called, what it takes, and where its value goes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace plait::cli {

using Words = std::vector<std::string>;

enum class Takes {
  nothing,
  text,
  file,
  choice,
  list,  ///< Of choices, with commas between them.
};

struct Option {
  /// `names` is "-o", "--output" or "-o,--output".
  Option(std::string_view names, Takes what, std::string placeholder_text, std::string help_text,
         std::function<void(const std::string&)> taker);

  /// The long form with its dashes, or the short one if there is no other.
  [[nodiscard]] std::string title() const;
  /// Those of "-o" and "--output" that it has.
  [[nodiscard]] Words spellings() const;
  /// The placeholder, in brackets if the value can be left out.
  [[nodiscard]] std::string shown_value() const;
  /// The help, with the choices and the default.
  [[nodiscard]] std::string explanation() const;

  std::string letter;  ///< Without the dash.
  std::string name;    ///< Without the dashes.
  Takes takes;
  std::string placeholder;  ///< Stands for the value, as FILE does.
  std::string help;
  /// Gets a value that is among the choices, if it must be. It may throw to refuse it.
  std::function<void(const std::string&)> take;
  Words choices;        ///< For `Takes::text`, words that are only offered.
  std::string initial;  ///< The default, unless the help explains it.
  /// Lets the value be left out, which means "-". The next word is the value unless this holds.
  std::function<bool(const std::string&)> is_operand;
  /// For a parser that takes the start of a name: starts that mean this option, and fit another
  /// too.
  Words abbreviations;
};

/// For a `take` that is given something else than it expects.
[[noreturn]] void refuse(const std::string& option, const std::string& expected,
                         const std::string& given);

// In each of these, the default is what the variable holds now. The variable must outlive the
// parsing.
Option flag(std::string_view names, bool& value, std::string help);
Option file(std::string_view names, std::string& path, std::string help);
Option number(std::string_view names, std::size_t& value, std::string help, std::int64_t least,
              std::int64_t most);
Option choice(std::string_view names, std::string placeholder, std::string& value, Words choices,
              std::string help);
Option list(std::string_view names, std::string placeholder, Words& values, Words choices,
            std::string help);

}  // namespace plait::cli
