#include "check/spans.hpp"

#include <unistd.h>

#include <algorithm>
#include <utility>

#include "data/runs.hpp"

namespace plait::detail {

std::size_t page_bytes() { return static_cast<std::size_t>(getpagesize()); }

Spans::Spans(std::vector<Run> runs) {
  std::ranges::sort(runs, {}, &Run::begin);
  for (const Run& run : runs) {
    if (run.begin >= run.end) continue;
    if (runs_.empty() || runs_.back().end < run.begin)
      runs_.push_back(run);
    else
      runs_.back().end = std::max(runs_.back().end, run.end);
  }
}

std::size_t Spans::bytes() const {
  std::size_t sum = 0;
  for (const Run& run : runs_) sum += run.size();
  return sum;
}

bool Spans::contains(std::uintptr_t address) const {
  const auto run = std::ranges::upper_bound(runs_, address, {}, &Run::end);
  return run != runs_.end() && run->begin <= address;
}

Spans Spans::operator|(const Spans& other) const {
  std::vector<Run> both = runs_;
  both.insert(both.end(), other.begin(), other.end());
  return Spans(std::move(both));
}

Spans Spans::operator-(const Spans& other) const {
  Spans rest;
  auto cut = other.begin();
  for (auto [from, to] : runs_) {
    for (; cut != other.end() && cut->begin < to; ++cut) {
      if (from < cut->begin) rest.runs_.push_back({from, cut->begin});
      from = std::max(from, cut->end);
      if (cut->end > to) break;
    }
    if (from < to) rest.runs_.push_back({from, to});
  }
  return rest;
}

Spans Spans::pages_within() const {
  const std::uintptr_t low = page_bytes() - 1;
  std::vector<Run> pages = runs_;
  for (Run& run : pages) run = {(run.begin + low) & ~low, run.end & ~low};
  return Spans(std::move(pages));
}

Spans Spans::pages_around() const {
  const std::uintptr_t low = page_bytes() - 1;
  std::vector<Run> pages = runs_;
  for (Run& run : pages) run = {run.begin & ~low, (run.end + low) & ~low};
  return Spans(std::move(pages));
}

void list_memory(const Node& node, std::vector<Spans::Run>& values,
                 std::vector<Spans::Run>& pattern) {
  for_each_run(node, [&](std::span<std::byte> run, bool is_pattern) {
    const auto start = reinterpret_cast<std::uintptr_t>(run.data());
    (is_pattern ? pattern : values).push_back({start, start + run.size()});
  });
}

Spans memory_of(const Node& node) {
  std::vector<Spans::Run> runs;
  list_memory(node, runs, runs);
  return Spans(std::move(runs));
}

}  // namespace plait::detail
