// What the scripts do with rows.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "rows/page.hpp"
#include "rows/text.hpp"

namespace {

void rank(const std::string& path) {
  auto rows = bench::read_rows(path);
  std::ranges::stable_sort(rows, {}, &bench::Row::margin);
  for (const bench::Row& row : rows) std::puts(describe(row).c_str());
}

void join(const std::string& ours, const std::string& peer, const std::string& theirs) {
  const auto others = bench::read_rows(theirs);
  for (bench::Row row : bench::read_rows(ours)) {
    for (const bench::Row& other : others)
      if (other.name() == row.name()) row.peers.push_back({peer, other.plait});
    if (const bench::Peer* best = row.best_peer()) row.peers = {*best};
    report(row);
  }
}

void run(const std::string& verb, const std::vector<std::string>& operands) {
  if (verb == "add") return report(bench::parse_row(operands));
  if (verb == "rank" && operands.size() == 1) return rank(operands[0]);
  if (verb == "join" && operands.size() == 3) return join(operands[0], operands[1], operands[2]);
  if (verb == "points") return print_points(bench::read_machines(operands));
  if (verb == "page" && operands.size() > 2)
    return print_page(operands[0], operands[1],
                      bench::read_machines({operands.begin() + 2, operands.end()}));
  const char* const usage = R"(Usage: bench-rows and one of
  add WHAT PLAIT UNIT TARGET [PEER FIGURE]...  Reports a row
  rank ROWS                                    Prints rows, the worst gap first
  join ROWS PEER ITS_ROWS                      Reports rows with a peer's figures
  points ROWS...                               Prints what the plot shows
  page PAGE CAUSES ROWS...                     Prints the page with new tables)";
  if (verb != "--help") throw std::runtime_error(usage);
  std::puts(usage);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run(argc > 1 ? argv[1] : "", {argv + std::min(argc, 2), argv + argc});
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "bench-rows: %s\n", error.what());
    return 1;
  }
}
