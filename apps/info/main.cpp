#include <CLI/CLI.hpp>

#include <cerrno>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <system_error>

#include <plait/build.hpp>

#include "report.hpp"

namespace {

int run(int argc, char** argv) {
  CLI::App app("Shows the CPU workers, memories and devices that Plait can use.", "plait-info");
  app.set_version_flag("--version", "plait-info " PLAIT_VERSION);
  bool json = false;
  app.add_flag("--json", json, "Print JSON");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& stop) {
    return app.exit(stop) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
  }

  const auto machine = plait::info::survey();
  std::cout << (json ? as_json(machine) : as_text(machine));
  return EXIT_SUCCESS;
}

}  // namespace

int main(int argc, char** argv) try {
  const int status = run(argc, argv);
  if (!std::cout.flush()) throw std::system_error(errno, std::generic_category(), "write error");
  return status;
} catch (const std::exception& error) {
  std::cerr << "plait-info: " << error.what() << '\n';
  return EXIT_FAILURE;
}
