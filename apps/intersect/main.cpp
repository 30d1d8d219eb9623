#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <mutex>
#include <string>
#include <utility>

#include "common/output_file.hpp"
#include "common/program.hpp"
#include "common/progress.hpp"
#include "intersect/arguments.hpp"

namespace plait::intersect {
namespace {

/// A stream cannot take lines back, so the first ones wait until the inputs have proved sound.
class HeldOutput {
 public:
  explicit HeldOutput(const std::string& name)
      : file_(name), on_terminal_(isatty(fileno(file_.stream())) != 0) {
    held_.reserve(most_held);
  }

  void write(std::string_view lines) {
    if (!released_ && held_.size() + lines.size() <= most_held) {
      held_ += lines;
      return;
    }
    const auto hidden = on_terminal_ ? tool::Progress::hide() : std::unique_lock<std::mutex>();
    release();
    file_.write(lines);
  }

  void commit() {
    release();
    file_.commit();
  }

  [[nodiscard]] bool has_printed() const { return released_ && file_.is_direct(); }

 private:
  static constexpr std::size_t most_held = 4 << 20;

  void release() {
    if (!std::exchange(released_, true)) file_.write(held_);
  }

  tool::OutputFile file_;
  bool on_terminal_;
  std::string held_;
  bool released_ = false;
};

int run_command(const Arguments& arguments) {
  tool::check_outputs({&arguments.output, 1}, arguments.request.files);
  HeldOutput output(arguments.output);
  try {
    if (arguments.count)
      output.write(std::to_string(intersect_files(arguments.request, nullptr)) + '\n');
    else
      intersect_files(arguments.request, [&](std::string_view lines) { output.write(lines); });
  } catch (const std::exception& error) {
    if (!output.has_printed()) throw;
    tool::say(error.what());
    tool::say("the output so far is not the result; discard it");
    return EXIT_FAILURE;
  }
  output.commit();
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace plait::intersect

int main(int argc, char** argv) {
  using namespace plait::intersect;
  return plait::tool::run("plait-intersect", [&] {
    const auto arguments = parse_arguments(argc, argv);
    return arguments ? run_command(*arguments) : EXIT_SUCCESS;
  });
}
