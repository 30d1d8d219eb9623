// The Matrix Market coordinate format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <istream>
#include <stdexcept>
#include <string>
#include <vector>

namespace cg {

/// These keep every index within 32 bits, even once a triangle is mirrored.
inline constexpr std::int64_t max_rows = 100'000'000;
inline constexpr std::int64_t max_entries = 1'000'000'000;

/// Its message starts with "name:line: ".
struct FileError : std::runtime_error {
  FileError(const std::string& name, std::size_t line, const std::string& complaint)
      : runtime_error(name + ":" + std::to_string(line) + ": " + complaint) {}
};

struct Entry {
  std::int32_t row;  ///< From zero, like the column.
  std::int32_t column;
  double value;
  std::size_t line;
};

/// A square matrix as its file lists it.
struct Listing {
  std::string name;
  std::size_t size_line = 0;
  std::size_t rows = 0;
  bool symmetric = false;  ///< Each entry stands for its mirror image too.
  std::vector<Entry> entries;
};

/// Throws a FileError unless the input is a whole, real, square matrix within the limits.
Listing read_matrix_market(std::istream& input, const std::string& name);

}  // namespace cg
