#include "common/program.hpp"

#include <cstdio>
#include <exception>
#include <stdexcept>

#include "cli/parse.hpp"

namespace example {

namespace cli = plait::cli;

Program::Program(const std::string& description)
    : command_(std::make_unique<cli::Command>(cli::Command{
          .name = "", .summary = description.substr(0, description.find_last_not_of('.') + 1)})) {}

Program::~Program() = default;

void Program::number(const std::string& name, std::size_t& value, const std::string& help,
                     std::int64_t least, std::int64_t most) {
  command_->options.push_back(cli::number(name, value, help, least, most));
}

void Program::one_of(const std::string& name, std::string& value,
                     const std::vector<std::string>& allowed, const std::string& help) {
  command_->options.push_back(cli::choice(name, "NAME", value, allowed, help));
}

void Program::file(const std::string& name, std::string& path, const std::string& help) {
  if (name.starts_with('-')) return command_->options.push_back(cli::file(name, path, help));
  operand_ = &path;
  command_->operands = '[' + name + ']';
  command_->notes.push_back(name + ": " + help + '.');
}

void Program::some_of(const std::string& name, std::vector<std::string>& values,
                      const std::string& help) {
  command_->options.push_back(cli::list(name, "NAMES", values, values, help));
}

int Program::run(int argc, char** argv, const std::function<void()>& body) {
  command_->name = argv[0];
  try {
    const auto operands = cli::parse(*command_, argc, argv);
    if (!operands) return 0;
    require(operands->size() <= 1, "give one file at most");
    for (const std::string& file : *operands) {
      require(!file.empty(), "the file's name is empty");
      *operand_ = file;
    }
    body();
    return 0;
  } catch (const std::exception& error) {
    std::fflush(stdout);
    std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
    return 1;
  }
}

void require(bool holds, const std::string& complaint) {
  if (!holds) throw std::runtime_error(complaint);
}

}  // namespace example
