#include <cstdlib>
#include <iostream>

#include "cli/parse.hpp"
#include "common/options.hpp"
#include "common/program.hpp"
#include "report.hpp"

namespace plait::info {
namespace {

cli::Command describe(bool& json) {
  return {
      .name = "plait-info",
      .summary = "Show the CPU workers, memories and devices that Plait can use",
      .options = {cli::flag("--json", json, "Print the same facts as JSON")},
      .notes = {"It starts no device. For a back end that has none, it says why."},
      .examples = {{"plait-info --json | jq .cpu_workers", "Get the number of workers"}},
      .environment = {tool::workers_variable()},
      .statuses = {{"0", "Success, also if a back end is absent"},
                   {"1", "A wrong option, an invalid setting or a failed write"}},
  };
}

}  // namespace
}  // namespace plait::info

int main(int argc, char** argv) {
  using namespace plait;
  return tool::run("plait-info", [&] {
    bool json = false;
    if (!cli::parse(info::describe(json), argc, argv)) return EXIT_SUCCESS;
    const auto machine = info::survey();
    std::cout << (json ? as_json(machine) : as_text(machine));
    return EXIT_SUCCESS;
  });
}
