// Rows as text, for people and in files.
#pragma once

#include <string>
#include <vector>

#include "rows/row.hpp"

namespace bench {

/// Three digits, or all that are before the point.
std::string rounded(double figure);

/// Such as "2.7x".
std::string factor_text(double factor);

/// The same, or nothing if the row has no peer.
std::string ratio_text(const Row& row);

/// Such as "3x" or "100 MB", or nothing if the row has no target.
std::string target_text(const Row& row);

/// One line for a terminal.
std::string describe(const Row& row);

/// WHAT PLAIT UNIT TARGET [PEER FIGURE]..., where TARGET is like "3x", "100" or "-".
/// Throws if they are anything else.
Row parse_row(const std::vector<std::string>& fields);

/// A file has one row a line, with tabs between its ratio, its verdict and the fields above.
std::string file_line(const Row& row);

std::vector<std::string> read_lines(const std::string& path);

/// Leaves out lines that start with '#'. Ratios and verdicts are computed anew.
std::vector<Row> read_rows(const std::string& path);

}  // namespace bench
