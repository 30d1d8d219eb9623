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

std::string factor_text(double factor) {
  return fmt::format("{:.{}f}x", factor, (factor < 2 ? 1 : 0) + (factor < 20 ? 1 : 0));
}

std::string ratio_text(const Row& row) { return row.ratio() ? factor_text(*row.ratio()) : ""; }

std::string target_text(const Row& row) {
  if (!row.attainment()) return "";
  // Through `rounded` and back, for three digits without zeros at the end.
  const bool is_ratio = row.target.kind == Target::Kind::times;
  const double value =
      is_ratio ? std::round(row.target.value * 100) / 100 : parse_figure(rounded(row.target.value));
  return fmt::format("{:g}{}", value, is_ratio || row.unit == "x" ? "x" : ' ' + row.unit);
}

std::string describe(const Row& row) {
  std::string line = fmt::format("{:62} {:>7} {:8}{:>6}  {:25}", row.what, rounded(row.plait),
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

std::vector<std::string> read_lines(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::vector<std::string> lines;
  for (std::string line; std::getline(file, line);) {
    if (line.ends_with('\r')) line.pop_back();
    lines.push_back(line);
  }
  return lines;
}

std::vector<Row> read_rows(const std::string& path) {
  std::vector<Row> rows;
  int number = 0;
  for (const std::string& line : read_lines(path)) {
    ++number;
    if (line.starts_with('#') || line.find_first_not_of(" \t") == std::string::npos) continue;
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
