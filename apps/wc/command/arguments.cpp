#include "wc/command/arguments.hpp"

#include <stdexcept>

#include "common/options.hpp"
#include "wc/command/gnu_parser.hpp"

namespace plait::wc {
namespace {

cli::Option debug_option(bool& into) {
  auto option = cli::flag("--debug", into, "Say which kernel counts");
  // GNU wc has no --device to make these ambiguous.
  option.abbreviations = {"d", "de"};
  return option;
}

cli::Command describe(Arguments& into, std::string& total) {
  Wanted& wanted = into.wanted;
  return {
      .name = "plait-wc",
      .summary = "Count the lines, words and bytes of files or of standard input",
      .operands = "[FILE...]",
      .options = {cli::flag("-l,--lines", wanted.lines, "Print the number of newlines"),
                  cli::flag("-w,--words", wanted.words, "Print the number of words"),
                  cli::flag("-m,--chars", wanted.characters, "Print the number of characters"),
                  cli::flag("-c,--bytes", wanted.bytes, "Print the number of bytes"),
                  cli::flag("-L,--max-line-length", wanted.longest_line,
                            "Print the display width of the widest line"),
                  cli::choice("--total", "WHEN", total, {"auto", "always", "only", "never"},
                              "When to print a total"),
                  {"--files0-from", cli::Takes::file, "F",
                   "Count the files that F names, each name ended by NUL",
                   [&](const std::string& name) { into.list = name; }},
                  tool::device_option(into.device, {"cuda", "opencl"}),
                  debug_option(into.debug)},
      .notes = {"The counts come in the order of the options' list, and the default is -lwc. By "
                "default there is a total for several files. A FILE or F of - is standard input.",
                "The locale decides what characters and spaces are. Standard output and the exit "
                "status are those of GNU wc 9.11."},
      .examples = {{"find . -name '*.c' -print0 | plait-wc -l --total=only --files0-from=-",
                    "Count the lines of a source tree"}},
      .environment = {{"LC_ALL, LC_CTYPE, LANG", "The encoding, and which characters are spaces"},
                      {"POSIXLY_CORRECT",
                       "If set, no-break spaces are parts of words, and the options end at the "
                       "first FILE"},
                      tool::workers_variable()},
      .statuses = {{"0", "Success"},
                   {"1",
                    "A wrong option, an absent device, a failed write, or a file that could not be "
                    "read. The other files are still counted"}},
  };
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  std::string total = "auto";
  const auto files = parse_as_gnu(describe(arguments, total), argc, argv);
  if (!files) return {};
  if (arguments.list && !files->empty())
    throw std::invalid_argument("--files0-from cannot be combined with a FILE, such as " +
                                std::string(files->front()));

  arguments.files = *files;
  if (total == "always") arguments.total = Total::always;
  if (total == "only") arguments.total = Total::only;
  if (total == "never") arguments.total = Total::never;
  if (arguments.wanted == Wanted{})
    arguments.wanted = {.lines = true, .words = true, .bytes = true};
  return arguments;
}

}  // namespace plait::wc
