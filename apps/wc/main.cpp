#include <fcntl.h>
#include <langinfo.h>
#include <unistd.h>

#include <cerrno>
#include <clocale>
#include <cstdlib>
#include <iostream>
#include <stdexcept>
#include <system_error>

#include <plait/cuda.hpp>

#include "wc/arguments.hpp"
#include "wc/counter.hpp"
#include "wc/table.hpp"

namespace plait::wc {
namespace {

class OpenFile {
 public:
  explicit OpenFile(const std::string& name)
      : owned_(name != "-"),
        descriptor_(owned_ ? open(name.c_str(), O_RDONLY | O_CLOEXEC) : STDIN_FILENO) {}
  OpenFile(const OpenFile&) = delete;
  OpenFile& operator=(const OpenFile&) = delete;
  ~OpenFile() {
    if (owned_ && descriptor_ >= 0) close(descriptor_);
  }

  /// Negative, with `errno` set, if the file could not be opened.
  [[nodiscard]] int descriptor() const { return descriptor_; }

 private:
  bool owned_;
  int descriptor_;
};

Rules rules_of_locale() {
  const std::string encoding = nl_langinfo(CODESET);
  if (encoding != "UTF-8" && encoding != "ANSI_X3.4-1968" && encoding != "ASCII")
    throw std::runtime_error("cannot count words in the locale's encoding, " + encoding +
                             "; set LC_ALL to C or C.UTF-8");
  return {.utf8 = encoding == "UTF-8", .no_break = std::getenv("POSIXLY_CORRECT") == nullptr};
}

void check_output() {
  if (!std::cout) throw std::system_error(errno, std::generic_category(), "write error");
}

int count_files(const Arguments& arguments) {
  const Columns columns = arguments.columns;
  const bool named = !arguments.files.empty();
  const auto files = named ? arguments.files : std::vector<std::string>{"-"};
  const Table table(columns, files);

  // "auto" is the CPU: a core counts text faster than it can be read for a GPU.
  Counter counter(columns.words ? rules_of_locale() : Rules{},
                  arguments.device == "cuda" ? cuda::device() : cpu);
  Counts total;
  int status = EXIT_SUCCESS;
  for (const auto& name : files) {
    const OpenFile file(name);
    Result result;
    if (file.descriptor() < 0) {
      result.error = {errno, std::generic_category()};
    } else {
      result = columns.lines || columns.words ? counter.count(file.descriptor())
                                              : counter.measure(file.descriptor());
      std::cout << table.row(result.counts, named ? std::optional(name) : std::nullopt);
      check_output();
      total += result.counts;
    }
    if (result.error) {
      std::cerr << "plait-wc: " << (named ? one_line(name) : "standard input") << ": "
                << result.error.message() << '\n';
      status = EXIT_FAILURE;
    }
  }
  if (files.size() > 1) std::cout << table.row(total, "total");
  return status;
}

}  // namespace
}  // namespace plait::wc

int main(int argc, char** argv) try {
  using namespace plait::wc;
  std::setlocale(LC_ALL, "");
  const auto parsed = parse_arguments(argc, argv);
  const auto* arguments = std::get_if<Arguments>(&parsed);
  const int status = arguments != nullptr ? count_files(*arguments) : std::get<int>(parsed);
  std::cout.flush();
  check_output();
  return status;
} catch (const std::exception& error) {
  std::cerr << "plait-wc: " << error.what() << '\n';
  return EXIT_FAILURE;
}
