// The layout of the output.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "wc/arguments.hpp"
#include "wc/text.hpp"

namespace plait::wc {

class Table {
 public:
  /// Rows appear as files are counted, so the width of the columns comes from the files' sizes.
  Table(Columns columns, std::span<const std::string> files);

  [[nodiscard]] std::string row(const Counts& counts, std::optional<std::string_view> name) const;

 private:
  Columns columns_;
  std::size_t width_ = 1;
};

/// The name itself, or in shell quotes if it has a newline, so that it takes one line.
std::string one_line(std::string_view name);

}  // namespace plait::wc
