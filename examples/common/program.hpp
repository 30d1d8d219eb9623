// The command line and the exit status of an example or a benchmark.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace plait::cli {
struct Command;
}

namespace example {

class Program {
 public:
  explicit Program(const std::string& description);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  /// Each of these adds an option, whose default is what the variable holds now.
  void number(const std::string& name, std::size_t& value, const std::string& help,
              std::int64_t least = 1, std::int64_t most = INT32_MAX);
  void one_of(const std::string& name, std::string& value, const std::vector<std::string>& allowed,
              const std::string& help);
  /// A name without dashes is positional.
  void file(const std::string& name, std::string& path, const std::string& help);
  /// A selection from `values`, separated by commas or spaces.
  void some_of(const std::string& name, std::vector<std::string>& values, const std::string& help);

  /// Parses the command line, runs `body` and returns the exit status. An exception is a failure.
  int run(int argc, char** argv, const std::function<void()>& body);

 private:
  std::unique_ptr<plait::cli::Command> command_;
  std::string* operand_ = nullptr;
};

/// Fails the program with `complaint` unless `holds`.
void require(bool holds, const std::string& complaint);

}  // namespace example
