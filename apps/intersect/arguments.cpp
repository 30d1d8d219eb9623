#include "intersect/arguments.hpp"

#include <stdexcept>

#include "cli/parse.hpp"
#include "common/device.hpp"
#include "common/options.hpp"

namespace plait::intersect {
namespace {

/// The options that `Arguments` holds in another form.
struct Given {
  bool unique = false;
  bool mask = false;
  cli::Words types{"auto"};
  std::string device;
};

cli::Command describe(Arguments& into, Given& given) {
  return {
      .name = "plait-intersect",
      .summary = "Print the common elements of sorted lists of integers",
      .operands = "A B [C...]",
      .options =
          {cli::flag("-u,--unique", given.unique, "Print each common value once"),
           cli::flag("--mask", given.mask, "For each element of B, print 1 if A has it, else 0"),
           cli::flag("-c,--count", into.count, "Print only the number of results, or of ones"),
           cli::flag("--sort", into.request.sort, "Accept lists in any order"),
           cli::flag("--flat", into.request.flat,
                     "Take every number of a text, also in several columns"),
           cli::list("--type", "TYPE", given.types,
                     {"auto", "int32", "uint32", "int64", "uint64", "i32", "u32", "i64", "u64"},
                     "Read raw little-endian binary"),
           cli::file("-o,--output", into.output, "Write to a file, which appears only on success"),
           tool::device_option(given.device, {"cuda", "opencl"})},
      .notes =
          {"A list is text, a NumPy .npy file or raw binary, and - is standard input. A text "
           "has one number in each line, or all in one line. Values run from -2^63 to "
           "2^64 - 1. Each is printed on a line, as often as the list that has it least often.",
           "One TYPE applies to every input that is no .npy. Several, with commas between "
           "them, apply to one input each; auto is text or .npy."},
      .examples = {{"plait-intersect --sort --count old.txt new.txt",
                    "Count what two unsorted lists share"},
                   {"seq 0 7 1000 | plait-intersect --type uint32,auto ids.bin -",
                    "Intersect raw binary with text from a pipe"}},
      .environment = {{"TMPDIR",
                       "Where --sort keeps long lists, at 8 or 16 bytes an element. The default is "
                       "/tmp"},
                      tool::workers_variable()},
      .statuses = {{"0", "Success, also if the lists have nothing in common"},
                   {"1",
                    "A wrong option, an absent device, a failed write, or a list that is "
                    "unreadable, malformed or not sorted"}},
  };
}

std::optional<BinaryFormat> raw_format(const std::string& type) {
  if (type == "auto") return {};
  return BinaryFormat{.is_signed = type.starts_with('i'), .wide = type.ends_with("64")};
}

}  // namespace

std::optional<Arguments> parse_arguments(int argc, char** argv) {
  Arguments arguments;
  Given given;
  const auto files = cli::parse(describe(arguments, given), argc, argv);
  if (!files) return {};
  if (given.mask && given.unique) throw std::invalid_argument("--mask excludes --unique");

  Request& request = arguments.request;
  request.files = *files;
  request.mode = given.mask ? Mode::mask : given.unique ? Mode::unique : Mode::common;
  for (const std::string& type : given.types) request.raw.push_back(raw_format(type));
  request.place = tool::place_of(given.device);
  return arguments;
}

}  // namespace plait::intersect
