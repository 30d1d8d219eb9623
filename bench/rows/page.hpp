// The tables and the plot of docs/performance.md, from saved rows.
#pragma once

#include <string>
#include <vector>

#include "rows/row.hpp"

namespace bench {

struct Machine {
  std::string name;
  std::vector<Row> rows;
};

/// A file named "2-cores.tsv" holds the rows of the machine "2 cores".
std::vector<Machine> read_machines(const std::vector<std::string>& paths);

/// Prints the page with new text between each of these lines and the next `<!-- end -->`:
///
///     <!-- tables: PATTERN -->   The tables whose titles match, and that have no place yet.
///     <!-- gaps -->              The rows with a gap, by cause, the worst first.
///
/// Each line of `causes` has a pattern for rows, a tab and a cause. The first that matches counts.
/// Patterns are the shell's. Throws if a table is left without a place.
void print_page(const std::string& page, const std::string& causes,
                const std::vector<Machine>& machines);

/// Prints a line for each row with a peer: its table's rank by the median ratio, that table's title
/// and best peers, the machine's name and the ratio.
void print_points(const std::vector<Machine>& machines);

}  // namespace bench
