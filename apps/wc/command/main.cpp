#include <clocale>
#include <cstdlib>
#include <string>
#include <utility>

#include "common/device.hpp"
#include "common/program.hpp"
#include "common/progress.hpp"
#include "wc/command/batch.hpp"
#include "wc/command/quoting.hpp"
#include "wc/kernels/simd_kernel.hpp"

namespace plait::wc {
namespace {

void name_kernel(const Counter& counter, bool suits_kernels) {
  if (counter.uses_device())
    tool::say("counting on the device");
  else
    tool::say(std::string("counting with ") +
              (suits_kernels ? simd_kernels().front().name : "the C library's decoder"));
}

int count_files(const Arguments& arguments) {
  NameSource source(arguments);
  Alphabet alphabet(arguments.wanted, std::getenv("POSIXLY_CORRECT") == nullptr);
  const bool suits_kernels = alphabet.suits_kernels();
  Counter counter(std::move(alphabet), tool::place_of(arguments.device));
  if (arguments.debug) name_kernel(counter, suits_kernels);

  Forecast forecast;
  std::vector<FileStatus> statuses;
  if (source.is_complete()) {
    for (Names names; !(names = source.next()).empty();)
      forecast.add(statuses = survey(names, counter));
    source.rewind();
  }
  const bool is_surveyed = source.is_complete() && forecast.files == statuses.size();

  Table table(arguments, forecast);
  tool::Progress progress("counting", forecast.has_streams ? 0 : forecast.bytes);
  BatchCounter batches(arguments, counter, table, [&](U64 bytes) { progress.advance(bytes); });
  for (Names names; !(names = source.next()).empty();) {
    if (!is_surveyed) statuses = survey(names, counter);
    batches.count(names, statuses);
  }
  if (source.error()) table.complain(one_line(*arguments.list) + ": " + source.error().message());
  return table.finish();
}

}  // namespace
}  // namespace plait::wc

int main(int argc, char** argv) {
  using namespace plait;
  return tool::run("plait-wc", [&] {
    wc::note_standard_streams();
    std::setlocale(LC_ALL, "");
    // One connection to an NVIDIA card is enough, and the driver's others would take 48 MB.
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 0);
    const auto arguments = wc::parse_arguments(argc, argv);
    return arguments ? wc::count_files(*arguments) : EXIT_SUCCESS;
  });
}
