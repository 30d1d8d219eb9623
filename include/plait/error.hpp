#pragma once

#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

namespace plait {

/// Misuse of the runtime, or a failure of it. The message says what was wrong and where.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Reports failed tasks. Of several, it describes the one that was submitted first.
class TaskError : public Error {
 public:
  TaskError(const std::string& message, std::exception_ptr cause)
      : Error(message), cause_(std::move(cause)) {}

  /// What the task threw, for std::rethrow_exception.
  [[nodiscard]] std::exception_ptr cause() const noexcept { return cause_; }

 private:
  std::exception_ptr cause_;
};

}  // namespace plait
