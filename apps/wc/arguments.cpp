#include "wc/arguments.hpp"

#include <CLI/CLI.hpp>

#include <cstdlib>
#include <memory>
#include <utility>

#include <plait/build.hpp>

namespace plait::wc {
namespace {

struct Help : CLI::Formatter {
  std::string make_usage(const CLI::App* /*app*/, std::string name) const override {
    return "Usage: " + name + " [OPTIONS] [FILE...]\n";
  }
};

/// Files are no CLI11 positional, which would read the name "[a,b]" as a list.
std::vector<std::string> files_among(std::vector<std::string> rest) {
  std::vector<std::string> files;
  bool options_ended = false;
  for (auto& word : rest) {
    if (options_ended || word.size() < 2 || word.front() != '-')
      files.push_back(std::move(word));
    else if (word == "--")
      options_ended = true;
    else
      throw CLI::ExtrasError({word});
  }
  return files;
}

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  CLI::App app("Counts the lines, words and bytes of each FILE, or of standard input.", "plait-wc");
  app.formatter(std::make_shared<Help>());
  app.footer("The FILE - is standard input. The locale decides which characters are spaces.");
  app.allow_extras();
  app.set_version_flag("--version", "plait-wc " PLAIT_VERSION);
  app.add_flag("-l,--lines", arguments.columns.lines, "Print the number of newlines");
  app.add_flag("-w,--words", arguments.columns.words, "Print the number of words");
  app.add_flag("-c,--bytes", arguments.columns.bytes, "Print the number of bytes");
  app.add_option("--device", arguments.device, "Where to count; the default is auto")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
      ->take_last();
  try {
    app.parse(argc, argv);
    arguments.files = files_among(app.remaining());
  } catch (const CLI::ParseError& stop) {
    return app.exit(stop) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }
  if (arguments.columns.count() == 0) arguments.columns = {true, true, true};
  return arguments;
}

}  // namespace plait::wc
