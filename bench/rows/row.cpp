#include "rows/row.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <stdexcept>

#include "rows/text.hpp"

namespace bench {
namespace {

double lead_over(const Row& row, double figure) {
  if (figure == row.plait) return 1;  // Two zeros too.
  return row.unit.ends_with("/s") || row.unit == "x" ? row.plait / figure : figure / row.plait;
}

}  // namespace

std::string Row::table() const { return what.substr(0, what.find(": ")); }

std::string Row::name() const { return what.substr(std::min(table().size() + 2, what.size())); }

const Peer* Row::best_peer() const {
  const auto lead = [&](const Peer& peer) { return lead_over(*this, peer.figure); };
  return peers.empty() ? nullptr : &*std::ranges::min_element(peers, {}, lead);
}

std::optional<double> Row::ratio() const {
  if (peers.empty()) return {};
  return lead_over(*this, best_peer()->figure);
}

std::optional<double> Row::attainment() const {
  if (target.kind == Target::Kind::bound) return lead_over(*this, target.value);
  const auto lead = ratio();
  if (target.kind == Target::Kind::none || !lead) return {};
  return *lead / target.value;
}

double Row::margin() const {
  constexpr double none = std::numeric_limits<double>::infinity();
  return std::min(ratio().value_or(none), attainment().value_or(none));
}

std::string Row::verdict() const {
  std::string words;
  if (const auto lead = ratio()) words = *lead >= 1 ? "ahead" : "behind";
  if (const auto share = attainment())
    words.append(words.empty() ? "" : ", ").append(*share >= 1 ? "met" : "missed");
  return words;
}

void report(const Row& row) {
  std::puts(describe(row).c_str());
  std::fflush(stdout);
  const char* const path = std::getenv("PLAIT_BENCH_ROWS");
  if (path == nullptr || *path == '\0') return;
  if (!(std::ofstream(path, std::ios::app) << file_line(row) << '\n' << std::flush))
    throw std::runtime_error(std::string("cannot write to ") + path);
}

void leave_out(const std::string& what, const std::string& why) {
  std::printf("Left out: %s, because %s\n", what.c_str(), why.c_str());
}

}  // namespace bench
