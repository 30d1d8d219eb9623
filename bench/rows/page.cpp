#include "rows/page.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>
#include <utility>

#include "rows/text.hpp"

namespace bench {
namespace {

using Words = std::vector<std::string>;

/// A smaller gap is within the difference between two runs.
constexpr double listed_margin = 0.95;

/// A row, and the machine that it is from.
struct Entry {
  const Machine* machine;
  const Row* row;
};
using Entries = std::vector<Entry>;

template <class Predicate>
Entries select(const std::vector<Machine>& machines, Predicate wanted) {
  Entries entries;
  for (const Machine& machine : machines)
    for (const Row& row : machine.rows)
      if (wanted(row)) entries.push_back({&machine, &row});
  return entries;
}

void add_once(Words& words, const std::string& word) {
  if (!word.empty() && std::ranges::count(words, word) == 0) words.push_back(word);
}

std::string joined(const Words& words, const char* between) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : between) += word;
  return text;
}

bool matches(const std::string& pattern, const std::string& text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

Words titles_of(const std::vector<Machine>& machines) {
  Words titles;
  for (const Machine& machine : machines)
    for (const Row& row : machine.rows) add_once(titles, row.table());
  return titles;
}

/// The first line is the heading.
void print_markdown(std::vector<Words> lines) {
  lines.insert(lines.begin() + 1, Words(lines[0].size(), "---"));
  for (const Words& cells : lines) std::printf("| %s |\n", joined(cells, " | ").c_str());
  std::puts("");
}

/// Adds a machine's columns to a table, whose lines start with the names of its cases.
void add_columns(std::vector<Words>& lines, const Machine& machine, const std::string& title,
                 const std::string& unit) {
  Words peers;
  bool present = false;
  for (const Row& row : machine.rows) {
    if (row.table() != title) continue;
    present = true;
    for (const Peer& peer : row.peers) add_once(peers, peer.name);
  }
  if (!present) return;
  lines[0].push_back("Plait, " + machine.name);
  lines[0].insert(lines[0].end(), peers.begin(), peers.end());
  if (!peers.empty()) lines[0].emplace_back("Ratio");

  for (auto line = lines.begin() + 1; line != lines.end(); ++line) {
    const auto row = std::ranges::find(machine.rows, title + ": " + line->front(), &Row::what);
    if (row != machine.rows.end()) {
      const std::string mark = row->margin() < 1 ? "**" : "";
      line->push_back(
          joined({mark, rounded(row->plait), unit.empty() ? ' ' + row->unit : "", mark}, ""));
      for (const std::string& name : peers) {
        const auto peer = std::ranges::find(row->peers, name, &Peer::name);
        line->push_back(peer == row->peers.end() ? "" : rounded(peer->figure));
      }
      line->push_back(ratio_text(*row));
    }
    line->resize(lines[0].size());
  }
}

void print_table(const std::vector<Machine>& machines, const std::string& title) {
  const Entries entries = select(machines, [&](const Row& row) { return row.table() == title; });
  Words names;
  Words units;
  for (const auto& [machine, row] : entries) {
    add_once(names, row->name());
    add_once(units, row->unit);
  }
  const std::string unit = units.size() == 1 ? units[0] : "";
  std::vector<Words> lines{{unit.empty() ? title : title + " (" + unit + ")"}};
  for (const std::string& name : names) lines.push_back({name});
  for (const Machine& machine : machines) add_columns(lines, machine, title, unit);

  if (std::ranges::any_of(entries,
                          [](Entry entry) { return entry.row->attainment().has_value(); })) {
    lines[0].emplace_back("Target");
    for (std::size_t i = 0; i < names.size(); ++i) {
      Words targets;
      for (const auto& [machine, row] : entries)
        if (row->name() == names[i]) add_once(targets, target_text(*row));
      lines[i + 1].push_back(joined(targets, "; "));
    }
  }
  print_markdown(std::move(lines));
}

void print_gaps(const std::vector<Machine>& machines, const Words& causes) {
  Entries gaps = select(machines, [](const Row& row) { return row.margin() < listed_margin; });
  std::ranges::stable_sort(gaps, {}, [](Entry gap) { return gap.row->margin(); });
  const auto cause_of = [&](Entry gap) {
    for (const std::string& line : causes)
      if (const auto tab = line.find('\t'); matches(line.substr(0, tab), gap.row->what))
        return line.substr(tab + 1);
    return "Not known for \"" + gap.row->table() + '"';
  };
  std::vector<Words> lines{{"The worst row", "Gap", "Rows", "Cause"}};
  while (!gaps.empty()) {
    const auto [machine, row] = gaps.front();
    const std::string cause = cause_of(gaps.front());
    const auto count = std::erase_if(gaps, [&](Entry gap) { return cause_of(gap) == cause; });
    const bool behind = row->ratio() == row->margin();
    lines.push_back({row->what + " (" + machine->name + ')',
                     factor_text(1 / row->margin()) +
                         (behind ? " behind " + row->best_peer()->name : " short of the target"),
                     std::to_string(count), cause});
  }
  print_markdown(std::move(lines));
}

}  // namespace

std::vector<Machine> read_machines(const Words& paths) {
  std::vector<Machine> machines;
  for (const std::string& path : paths) {
    std::string name = path.substr(path.rfind('/') + 1);
    std::ranges::replace(name, '-', ' ');
    machines.push_back({name.substr(0, name.rfind('.')), read_rows(path)});
  }
  return machines;
}

void print_page(const std::string& page, const std::string& causes,
                const std::vector<Machine>& machines) {
  const std::string opening = "<!-- tables: ";
  Words unplaced = titles_of(machines);
  bool replaced = false;
  for (const std::string& line : read_lines(page)) {
    if (line == "<!-- end -->") replaced = false;
    if (replaced) continue;
    std::puts(line.c_str());
    replaced = line == "<!-- gaps -->" || line.starts_with(opening);
    if (!replaced) continue;
    std::puts("");
    if (!line.starts_with(opening)) {
      print_gaps(machines, read_lines(causes));
      continue;
    }
    const std::string pattern = line.substr(opening.size(), line.rfind(" -->") - opening.size());
    std::erase_if(unplaced, [&](const std::string& title) {
      if (matches(pattern, title)) print_table(machines, title);
      return matches(pattern, title);
    });
  }
  if (replaced) throw std::runtime_error(page + " lacks an <!-- end -->");
  if (!unplaced.empty())
    throw std::runtime_error(page + " has no place for: " + joined(unplaced, "; "));
}

void print_points(const std::vector<Machine>& machines) {
  std::vector<Entries> tables;
  for (const std::string& title : titles_of(machines)) {
    auto entries =
        select(machines, [&](const Row& row) { return row.ratio() && row.table() == title; });
    std::ranges::stable_sort(entries, {}, [](Entry entry) { return *entry.row->ratio(); });
    if (!entries.empty()) tables.push_back(std::move(entries));
  }
  std::ranges::stable_sort(
      tables, {}, [](const Entries& entries) { return *entries[entries.size() / 2].row->ratio(); });
  for (std::size_t rank = 0; rank < tables.size(); ++rank) {
    Words peers;
    for (const auto& [machine, row] : tables[rank])
      add_once(peers, row->best_peer()->name.substr(0, row->best_peer()->name.find(',')));
    for (const auto& [machine, row] : tables[rank])
      std::printf("%zu\t%s\t%s\t%s\t%g\n", rank, row->table().c_str(), joined(peers, ", ").c_str(),
                  machine->name.c_str(), *row->ratio());
  }
}

}  // namespace bench
