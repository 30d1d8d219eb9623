#include "cli/option.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include "cli/text.hpp"

namespace plait::cli {

Option::Option(std::string_view names, Takes what, std::string placeholder_text,
               std::string help_text, std::function<void(const std::string&)> taker)
    : takes(what),
      placeholder(std::move(placeholder_text)),
      help(std::move(help_text)),
      take(std::move(taker)) {
  for (const std::string& each : split(names, ','))
    (each.starts_with("--") ? name : letter) = each.substr(each.find_first_not_of('-'));
}

std::string Option::title() const { return spellings().back(); }

Words Option::spellings() const {
  Words all;
  if (!letter.empty()) all.push_back('-' + letter);
  if (!name.empty()) all.push_back("--" + name);
  return all;
}

std::string Option::shown_value() const {
  return is_operand ? '[' + placeholder + ']' : placeholder;
}

std::string Option::explanation() const {
  if (takes != Takes::choice && takes != Takes::list)
    return initial.empty() ? help : help + " (default: " + initial + ')';
  Words marked = choices;
  std::ranges::replace(marked, initial, initial + " (the default)");
  return help + (takes == Takes::list ? ": a list of " : ": ") + alternatives(std::move(marked));
}

void refuse(const std::string& option, const std::string& expected, const std::string& given) {
  throw std::invalid_argument(option + " takes " + expected + ", not \"" + given + '"');
}

Option flag(std::string_view names, bool& value, std::string help) {
  return {names, Takes::nothing, "", std::move(help), [&](const std::string&) { value = true; }};
}

Option file(std::string_view names, std::string& path, std::string help) {
  return {names, Takes::file, "FILE", std::move(help),
          [&](const std::string& given) { path = given; }};
}

Option number(std::string_view names, std::size_t& value, std::string help, std::int64_t least,
              std::int64_t most) {
  Option option(names, Takes::text, "N", std::move(help), nullptr);
  option.take = [=, &value, title = option.title()](const std::string& given) {
    const auto read = number_in<std::int64_t>(given);
    if (!read || *read < least || *read > most)
      refuse(title, "a whole number from " + std::to_string(least) + " to " + std::to_string(most),
             given);
    value = static_cast<std::size_t>(*read);
  };
  // Zero stands for a default that the help explains.
  if (value != 0) option.initial = std::to_string(value);
  return option;
}

Option choice(std::string_view names, std::string placeholder, std::string& value, Words choices,
              std::string help) {
  Option option(names, Takes::choice, std::move(placeholder), std::move(help),
                [&](const std::string& given) { value = given; });
  option.choices = std::move(choices);
  option.initial = value;
  return option;
}

Option list(std::string_view names, std::string placeholder, Words& values, Words choices,
            std::string help) {
  Option option(names, Takes::list, std::move(placeholder), std::move(help),
                [&](const std::string& given) { values = split(given, ','); });
  option.choices = std::move(choices);
  option.initial = join(values, ",");
  return option;
}

}  // namespace plait::cli
