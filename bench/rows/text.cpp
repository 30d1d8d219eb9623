#include "rows/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <sstream>
#include <stdexcept>
#include <string_view>

namespace bench {
namespace {

double parse_figure(std::string_view text) {
  double figure = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), figure);
  if (error != std::errc{} || end != text.end() || !std::isfinite(figure) || figure < 0)
    throw std::runtime_error(fmt::format("\"{}\" is no figure", text));
  return figure;
}

Target parse_target(std::string_view text) {
  if (text == "-") return {};
  if (text.ends_with('x')) return times(parse_figure(text.substr(0, text.size() - 1)));
  return bound(parse_figure(text));
}

}  // namespace

std::string rounded(double figure) {
  const double decimals = figure > 0 ? std::max(0.0, 2 - std::floor(std::log10(figure))) : 0;
  return fmt::format("{:.{}f}", figure, static_cast<int>(decimals));
}

std::string ratio_text(const Row& row) {
  const auto ratio = row.ratio();
  return ratio ? fmt::format("{:.{}f}x", *ratio, (*ratio < 2 ? 1 : 0) + (*ratio < 20 ? 1 : 0)) : "";
}

std::string target_text(const Row& row) {
  if (!row.attainment()) return "";
  return fmt::format("{:g}{}", std::round(row.target.value * 100) / 100,
                     row.target.kind == Target::Kind::times ? "x" : ' ' + row.unit);
}

std::string describe(const Row& row) {
  std::string line = fmt::format("{:56} {:>7} {:8}{:>6}  {:25}", row.what, rounded(row.plait),
                                 row.unit, ratio_text(row), row.verdict() + ' ' + target_text(row));
  for (const Peer& peer : row.peers)
    line += fmt::format("{} {} {}", &peer == row.peers.data() ? "" : ";", peer.name,
                        rounded(peer.figure));
  return line.erase(line.find_last_not_of(' ') + 1);
}

Row parse_row(const std::vector<std::string>& fields) {
  if (fields.size() < 4 || fields.size() % 2 != 0)
    throw std::runtime_error("a row is WHAT PLAIT UNIT TARGET [PEER FIGURE]...");
  Row row{fields[0], parse_figure(fields[1]), fields[2], {}, parse_target(fields[3])};
  for (std::size_t i = 4; i < fields.size(); i += 2)
    row.peers.push_back({fields[i], parse_figure(fields[i + 1])});
  return row;
}

std::string file_line(const Row& row) {
  const auto ratio = row.ratio();
  const auto [kind, value] = row.target;
  std::string line =
      fmt::format("{}\t{}\t{}\t{:.5g}\t{}\t{}", ratio ? fmt::format("{:.3g}", *ratio) : "",
                  row.verdict(), row.what, row.plait, row.unit,
                  kind == Target::Kind::none
                      ? "-"
                      : fmt::format("{:.5g}{}", value, kind == Target::Kind::times ? "x" : ""));
  for (const Peer& peer : row.peers) line += fmt::format("\t{}\t{:.5g}", peer.name, peer.figure);
  return line;
}

std::vector<Row> read_rows(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<Row> rows;
  std::string line;
  for (int number = 1; std::getline(file, line); ++number) {
    if (line.starts_with('#')) continue;
    std::istringstream rest(line);
    std::vector<std::string> fields;
    std::string field;
    for (int column = 0; std::getline(rest, field, '\t'); ++column)
      if (column >= 2) fields.push_back(field);
    try {
      rows.push_back(parse_row(fields));
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}:{}: {}", path, number, error.what()));
    }
  }
  return rows;
}

}  // namespace bench
