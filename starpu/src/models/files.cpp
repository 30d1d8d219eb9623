// After a heading, a file has one line for each implementation on each architecture:
//
//     impl  devices {type devid cores}  entries {footprint size flops runs sum sum2}  equations {x}
//     ;
//
// where each name before a brace is a count.
#include "models/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <set>
#include <sstream>

#include "base/environment.hpp"
#include "base/file_io.hpp"
#include "base/lifecycle.hpp"
#include "base/settings.hpp"
#include "models/archs.hpp"
#include "models/models.hpp"

namespace plait::starpu {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view magic = "plait-starpu-model";
constexpr int version = 1;

/// What StarPU's variables say, if they do.
std::optional<std::string> chosen_directory() {
  if (const char* given = text_from("STARPU_PERF_MODEL_DIR")) return fs::path(given) / "plait";
  if (const char* home = text_from("STARPU_HOME")) return fs::path(home) / ".starpu/sampling/plait";
  return std::nullopt;
}

std::string host_name() {
  if (const char* given = text_from("STARPU_HOSTNAME")) return given;
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return {name.data(), strcspn(name.data(), ".")};
}

/// Reads a count, and then so many items.
template <class Item, class Read>
std::vector<Item> read_list(std::istream& in, Read read) {
  std::vector<Item> items;
  std::size_t count = 0;
  for (in >> count; in && items.size() < count;) read(items.emplace_back());
  return items;
}

/// Zero if the text is no model. An editor may have put a byte order mark in front.
int read_version(std::istream& in) {
  std::string word;
  int found = 0;
  return in >> word >> found && word.ends_with(magic) ? found : 0;
}

/// Returns false, and adds nothing, unless the line is whole.
bool read_line(const std::string& line, _starpu_perfmodel_state& state) {
  std::istringstream in(line);
  in.imbue(std::locale::classic());
  unsigned impl = 0;
  in >> impl;
  const auto devices = read_list<starpu_perfmodel_device>(in, [&](auto& device) {
    unsigned type = 0;
    in >> type >> device.devid >> device.ncores;
    device.type = static_cast<starpu_worker_archtype>(std::min<unsigned>(type, STARPU_NARCH));
  });
  const auto entries = read_list<History::Entry>(in, [&](auto& entry) {
    in >> entry.footprint >> entry.size >> entry.flops >> entry.nsample >> entry.sum >> entry.sum2;
  });
  auto equations = read_list<double>(in, [&](double& value) { in >> value; });
  const auto terms = static_cast<std::size_t>(std::sqrt(equations.size()));
  char end = 0;
  if (!(in >> end) || end != ';' || equations.size() != terms * (terms + 1)) return false;

  History& history = state.histories[{comb_of(devices), impl}];
  for (const History::Entry& entry : entries) history.add(entry);
  history.equations = std::move(equations);
  history.fit();
  return true;
}

void write_line(std::ostream& out, int comb, unsigned impl, const History& history) {
  const starpu_perfmodel_arch& arch = *starpu_perfmodel_arch_comb_fetch(comb);
  out << impl << ' ' << arch.ndevices;
  for (const auto& [type, devid, cores] : std::span(arch.devices, arch.ndevices))
    out << ' ' << type << ' ' << devid << ' ' << cores;
  std::size_t count = 0;
  for_each_entry(history, [&](const History::Entry&) { ++count; });
  out << ' ' << count;
  for_each_entry(history, [&](const History::Entry& entry) {
    out << ' ' << entry.footprint << ' ' << entry.size << ' '
        << (std::isfinite(entry.flops) ? entry.flops : 0) << ' ' << entry.nsample << ' '
        << entry.sum << ' ' << entry.sum2;
  });
  out << ' ' << history.equations.size();
  for (const double value : history.equations) out << ' ' << value;
  out << " ;\n";
}

void configure(const starpu_conf& /*conf*/, Config& config) {
  if (const auto directory = chosen_directory()) config.model_directory = directory;
}

const Enlisted files_family{{.stage = Lifecycle::Stage::models, .configure = configure}};

}  // namespace

fs::path store_directory() {
  const std::string directory =
      detail::complete({.cpu_workers = 1, .model_directory = chosen_directory()})
          .model_directory.value_or("");
  return directory.empty() ? fs::path() : fs::path(directory) / "starpu";
}

fs::path path_of(const std::string& symbol) {
  std::string name = symbol + "." + host_name();
  std::ranges::replace(name, '/', '_');
  const fs::path directory = store_directory();
  return directory.empty() ? directory : directory / "codelets" / name;
}

bool read_model(const fs::path& path, starpu_perfmodel& model) {
  _starpu_perfmodel_state& state = *model.state;
  const std::lock_guard lock(state.mutex);
  const auto text = detail::read_file(path);
  if (!text) return false;
  const std::string call = "reading " + path.string();
  std::istringstream in(*text);
  unsigned type = 0;
  if (read_version(in) != version || !(in >> type >> std::quoted(state.symbol)) ||
      type > STARPU_MULTIPLE_REGRESSION_BASED) {
    warn(call.c_str(), "it is not a model that this release can read");
    return false;
  }
  if (model.type == STARPU_PERFMODEL_INVALID) model.type = static_cast<starpu_perfmodel_type>(type);
  if (model.symbol == nullptr) model.symbol = state.symbol.c_str();
  state.path = path;
  model.path = state.path.data();
  for (std::string line; std::getline(in >> std::ws, line);)
    if (!read_line(line, state)) warn(call.c_str(), "a damaged line is left out");
  return true;
}

}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_save_history_based_model(starpu_perfmodel* model) {
  if (model->state == nullptr || model->symbol == nullptr) return;
  const std::lock_guard lock(model->state->mutex);
  if (!std::exchange(model->state->has_news, false)) return;
  std::ostringstream out;
  out.imbue(std::locale::classic());
  out << magic << ' ' << version << ' ' << model->type << ' ' << std::quoted(model->symbol) << '\n'
      << std::setprecision(17);
  for (const auto& [key, history] : model->state->histories)
    if (history.list != nullptr) write_line(out, key.first, key.second, history);
  const fs::path path = path_of(model->symbol);
  std::ifstream old(path);
  if (read_version(old) > version)
    warn(__func__, path.string() + " is from a later release, and stays as it is");
  else if (!path.empty() && !plait::detail::replace_file(path, out.view()))
    warn(__func__, "cannot write " + path.string());
}

void starpu_perfmodel_get_model_path(const char* symbol, char* path, size_t maxlen) {
  const fs::path file = path_of(symbol);
  snprintf(path, maxlen, "%s", access(file.c_str(), F_OK) == 0 ? file.c_str() : "");
}

void starpu_perfmodel_directory(FILE* output) {
  fprintf(output, "directory: <%s>\n", path_of("").parent_path().c_str());
}

int starpu_perfmodel_list(FILE* output) {
  std::error_code none;
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(path_of("").parent_path(), none))
    names.insert(entry.path().filename());
  for (const std::string& name : names) fprintf(output, "file: <%s>\n", name.c_str());
  return 0;
}
