#include "common/program.hpp"

#include <CLI/CLI.hpp>

#include <cstdio>
#include <exception>
#include <stdexcept>

namespace example {

Program::Program(const std::string& description) : app_(std::make_unique<CLI::App>(description)) {}

Program::~Program() = default;

void Program::number(const std::string& name, std::size_t& value, const std::string& help,
                     std::int64_t least, std::int64_t most) {
  auto* option =
      app_->add_option(name, value, help)->check(CLI::Range(least, most).description(""));
  // Zero stands for a default that the help text explains.
  if (value != 0) option->capture_default_str();
}

void Program::one_of(const std::string& name, std::string& value,
                     const std::vector<std::string>& allowed, const std::string& help) {
  app_->add_option(name, value, help)->check(CLI::IsMember(allowed))->capture_default_str();
}

void Program::file(const std::string& name, std::string& path, const std::string& help) {
  app_->add_option(name, path, help);
}

void Program::some_of(const std::string& name, std::vector<std::string>& values,
                      const std::string& help) {
  app_->add_option(name, values, help)->delimiter(',')->check(CLI::IsMember(values));
}

int Program::run(int argc, char** argv, const std::function<void()>& body) {
  try {
    app_->parse(argc, argv);
    body();
    return 0;
  } catch (const CLI::ParseError& error) {
    return app_->exit(error);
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
