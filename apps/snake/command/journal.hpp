#pragma once

#include <cstddef>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "common/output_file.hpp"
#include "snake/command/plan.hpp"
#include "snake/command/report.hpp"

namespace plait::snake {

/// Prints what became of the images in the order of the command line. Any thread may add to it.
class Journal {
 public:
  explicit Journal(const Plan& plan);

  void add(std::size_t index, const Report& report);
  void add_failure(std::size_t index, const std::string& image, const std::string& message);

  /// Returns the number of failures.
  std::size_t close();

 private:
  struct Entry {
    std::string summary;
    std::string error;
    std::string json;
  };

  void enter(std::size_t index, Entry entry);
  void print(const Entry& entry);

  bool summaries_;
  std::optional<tool::OutputFile> json_;
  std::mutex mutex_;
  std::map<std::size_t, Entry> early_;
  std::size_t printed_ = 0;
  std::size_t failures_ = 0;
};

}  // namespace plait::snake
