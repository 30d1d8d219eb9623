// What the scripts do with rows.
#include <algorithm>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <vector>

#include "rows/text.hpp"

namespace {

void rank(const std::string& path) {
  auto rows = bench::read_rows(path);
  std::ranges::stable_sort(rows, {}, &bench::Row::margin);
  for (const bench::Row& row : rows) std::puts(describe(row).c_str());
}

void run(const std::string& verb, const std::vector<std::string>& operands) {
  if (verb == "add") return report(bench::parse_row(operands));
  if (verb == "rank" && operands.size() == 1) return rank(operands[0]);
  throw std::runtime_error("usage: add WHAT PLAIT UNIT TARGET [PEER FIGURE]... | rank FILE");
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
