#include "sched/model_file.hpp"

#include <algorithm>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <locale>
#include <optional>
#include <sstream>
#include <utility>
#include <vector>

#include "base/file_io.hpp"

namespace plait::detail {
namespace {

namespace fs = std::filesystem;

constexpr const char* magic = "plait-models";
constexpr int version = 1;
constexpr std::size_t most_rows = 4096;
constexpr std::size_t most_files = 64;
constexpr std::uintmax_t most_bytes = std::uintmax_t{4} << 20;
constexpr std::string_view extension = ".plait-models";

// Kernels of different programs can share a name, so each program has its own file.
fs::path file_in(const std::string& directory) {
  return fs::path(directory) / (program_invocation_short_name + std::string(extension));
}

/// Empty if a later release wrote the file.
std::optional<ModelRows> parse(const fs::path& path) {
  ModelRows rows;
  std::ifstream in(path);
  in.imbue(std::locale::classic());
  std::string word;
  int found_version = 0;
  if (!(in >> std::setw(32) >> word >> found_version) || !word.ends_with(magic)) return rows;
  if (found_version > version) return std::nullopt;
  std::error_code error;
  if (fs::file_size(path, error) > most_bytes) return rows;

  ModelKey key;
  ModelRow row;
  // The semicolon tells a whole row from one that ends in the middle of a number.
  for (char end = 0; rows.size() < most_rows &&
                     in >> std::quoted(key.kernel) >> key.size_class >> std::quoted(key.device) >>
                         row.per_unit >> row.samples >> row.advantage >> row.tasks >> end &&
                     end == ';';)
    if (row.per_unit >= 0 && row.samples > 0 && row.advantage >= 0) rows[key] = row;
  return rows;
}

/// Removes the oldest files beyond the limit, leftovers of killed writers among them.
void trim(const fs::path& directory) {
  std::error_code error;
  std::vector<std::pair<fs::file_time_type, fs::path>> files;
  for (fs::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code gone;
    if (entry->path().filename().string().find(extension) != std::string::npos)
      files.emplace_back(entry->last_write_time(gone), entry->path());
  }
  std::sort(files.rbegin(), files.rend());
  for (std::size_t i = most_files; i < files.size(); ++i) fs::remove(files[i].second, error);
}

}  // namespace

ModelRows read_models(const std::string& directory) {
  return parse(file_in(directory)).value_or(ModelRows());
}

void write_models(const std::string& directory, ModelRows rows) {
  const fs::path path = file_in(directory);
  auto earlier = parse(path);
  if (!earlier) return;
  while (rows.size() > most_rows) rows.erase(rows.begin());
  while (rows.size() < most_rows && !earlier->empty())
    rows.insert(earlier->extract(earlier->begin()));

  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << magic << ' ' << version << '\n';
  for (const auto& [key, row] : rows)
    out << std::quoted(key.kernel) << ' ' << key.size_class << ' ' << std::quoted(key.device) << ' '
        << row.per_unit << ' ' << row.samples << ' ' << row.advantage << ' ' << row.tasks << ";\n";
  replace_file(path, out.view());
  trim(directory);
}

}  // namespace plait::detail
