#include "wc/command/table.hpp"

#include <libintl.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

#include "common/program.hpp"
#include "common/progress.hpp"
#include "wc/command/quoting.hpp"

namespace plait::wc {
namespace {

constexpr std::size_t width_for_unknown_size = 7;

template <class T>
std::array<T, 5> in_order(const Measures<T>& of) {
  return {of.lines, of.words, of.characters, of.bytes, of.longest_line};
}

/// Stops at the largest number, and says whether it had to. Sparse files can get there.
bool add_up(U64& sum, U64 more) {
  const bool overflows = more > UINT64_MAX - sum;
  sum = overflows ? UINT64_MAX : sum + more;
  return overflows;
}

void write_rows(std::string_view rows) {
  // Only on a terminal can rows meet the bar. A full pipe must not hold up those who move it.
  static const bool on_terminal = isatty(STDOUT_FILENO) == 1;
  const auto hidden = on_terminal ? tool::Progress::hide() : std::unique_lock<std::mutex>();
  tool::print(rows);
}

}  // namespace

void Forecast::add(std::span<const FileStatus> statuses) {
  files += statuses.size();
  for (const FileStatus& status : statuses) {
    add_up(bytes, status.size);
    has_streams |= status.kind == FileStatus::stream;
  }
}

Table::Table(const Arguments& arguments, const Forecast& forecast)
    : wanted_(arguments.wanted),
      when_(arguments.total),
      has_names_(arguments.list || !arguments.files.empty()) {
  const bool one_number = forecast.files == 1 && std::ranges::count(in_order(wanted_), true) == 1;
  if (one_number || when_ == Total::only) return;
  width_ = std::max(forecast.has_streams ? width_for_unknown_size : 1,
                    std::to_string(forecast.bytes).size());
}

void Table::add(const char* name, const Counts& counts) {
  ++files_;
  for (const auto sum : {&Counts::lines, &Counts::words, &Counts::characters, &Counts::bytes})
    has_overflowed_ |= add_up(total_.*sum, counts.*sum);
  total_.longest_line = std::max(total_.longest_line, counts.longest_line);
  if (when_ != Total::only) print(counts, has_names_ ? name : nullptr);
}

void Table::skip(std::string_view complaint) {
  ++files_;
  complain(complaint);
}

void Table::complain(std::string_view complaint) {
  flush();
  tool::say(complaint);
  has_failed_ = true;
}

void Table::print(const Counts& counts, const char* label) {
  const std::size_t start = held_.size();
  const auto values = in_order(counts);
  const auto shown = in_order(wanted_);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (!shown[i]) continue;
    const std::string digits = std::to_string(values[i]);
    held_.append(width_ - std::min(width_, digits.size()), ' ').append(digits) += ' ';
  }
  if (label != nullptr)
    held_ += one_line(label);
  else
    held_.pop_back();
  held_ += '\n';

  // A pipe keeps a write of this size in one piece, so the rows of several processes do not mix.
  if (held_.size() <= PIPE_BUF) return;
  write_rows(std::string_view(held_).substr(0, start));
  held_.erase(0, start);
}

void Table::flush() {
  if (held_.empty()) return;
  write_rows(held_);
  held_.clear();
}

int Table::finish() {
  if (when_ == Total::automatic ? files_ > 1 : when_ != Total::never) {
    if (has_overflowed_) complain("the total does not fit in 64 bits");
    // GNU wc translates this word, and scripts that read the row expect the same.
    print(total_, when_ == Total::only ? nullptr : dgettext("coreutils", "total"));
  }
  flush();
  return has_failed_ ? EXIT_FAILURE : EXIT_SUCCESS;
}

}  // namespace plait::wc
