// The process's sources, and what has been built from them.
#include <atomic>
#include <cerrno>
#include <functional>
#include <map>
#include <mutex>
#include <system_error>
#include <tuple>

#include "base/file_io.hpp"
#include "source/launch.hpp"

namespace plait::detail {
namespace {

constexpr std::size_t most_devices = 64;

struct Loaded {
  std::unique_ptr<Function> function;
  Signature signature;
};

/// The mutex is held while the compiler runs, so other sources and devices do not wait for it.
struct Build {
  std::mutex mutex;
  std::unique_ptr<Module> module;
  std::string failure;
  std::vector<std::unique_ptr<Loaded>> kernels;
};

}  // namespace

struct EntryState {
  SourceState* source = nullptr;
  std::string name;
  /// By device. Each is set once, under its build's mutex; the release pairs with a launch's load.
  std::array<std::atomic<const Loaded*>, most_devices> loaded{};
};

struct SourceState {
  Compiler compiler = nullptr;
  Source source;
  std::mutex mutex;  ///< For the two maps, whose elements never move.
  std::map<std::string, EntryState, std::less<>> entries;
  std::map<int, Build> builds;
};

namespace {

SourceState& intern(Compiler compiler, Source source) {
  struct Catalogue {
    std::mutex mutex;
    std::multimap<std::size_t, SourceState> by_hash;
  };
  // Never destroyed: at exit the drivers may be gone already, and runtimes still at work.
  static Catalogue& catalogue = *new Catalogue;

  const auto key = [](const Source& s) { return std::tie(s.text, s.options, s.path); };
  const std::size_t hash = std::hash<std::string>()(source.text);
  const std::lock_guard lock(catalogue.mutex);
  for (auto [at, end] = catalogue.by_hash.equal_range(hash); at != end; ++at)
    if (at->second.compiler == compiler && key(at->second.source) == key(source)) return at->second;
  SourceState& state =
      catalogue.by_hash.emplace(std::piecewise_construct, std::tuple(hash), std::tuple())->second;
  state.compiler = compiler;
  state.source = std::move(source);
  return state;
}

std::string text_in(const std::string& path) {
  if (auto text = read_file(path)) return std::move(*text);
  const std::error_code why(errno, std::generic_category());
  throw Error("cannot read the kernel source '" + path + "': " + why.message());
}

/// Not every compiler accepts a byte-order mark, and each would stop silently at a zero byte.
Source checked(Source source) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (source.text.starts_with(byte_order_mark)) source.text.erase(0, byte_order_mark.size());
  if (source.text.find('\0') != std::string::npos)
    throw Error("the kernel source" + (source.path.empty() ? "" : " '" + source.path + "'") +
                " has zero bytes; it must be text in UTF-8, not UTF-16 or a binary");
  return source;
}

const Loaded& load(EntryState& entry, int device) {
  auto& slot = entry.loaded.at(static_cast<std::size_t>(device));
  if (const Loaded* ready = slot.load(std::memory_order_acquire)) return *ready;

  SourceState& state = *entry.source;
  std::unique_lock maps_lock(state.mutex);
  Build& build = state.builds[device];
  maps_lock.unlock();

  const std::lock_guard lock(build.mutex);
  if (const Loaded* ready = slot.load(std::memory_order_relaxed)) return *ready;
  if (!build.module && build.failure.empty()) {
    try {
      build.module = state.compiler(state.source, device);
    } catch (const Error& error) {
      build.failure = std::string("the build failed: ") + error.what();
    }
  }
  if (!build.module) throw Error(build.failure);

  auto made = std::make_unique<Loaded>();
  made->function = build.module->find(entry.name);
  made->signature = made->function->signature();
  const Loaded& ready = *build.kernels.emplace_back(std::move(made));
  slot.store(&ready, std::memory_order_release);
  return ready;
}

}  // namespace

SourceState& source_from_text(Compiler compiler, std::string text, std::string options) {
  return intern(compiler, checked({std::move(text), std::move(options), {}}));
}

SourceState& source_from_file(Compiler compiler, const std::string& path, std::string options) {
  return intern(compiler, checked({text_in(path), std::move(options), path}));
}

EntryState& entry_of(SourceState& source, std::string_view name) {
  const std::lock_guard lock(source.mutex);
  if (const auto known = source.entries.find(name); known != source.entries.end())
    return known->second;
  EntryState& entry = source.entries[std::string(name)];
  entry.source = &source;
  entry.name = name;
  return entry;
}

void launch_entry(EntryState& entry, int device, void* context, const Grid& grid,
                  const Arguments& arguments) try {
  const Loaded& kernel = load(entry, device);
  check_arguments(kernel.signature, arguments);
  if (const auto shape = shape_of(grid, kernel.signature, arguments))
    kernel.function->launch(context, *shape, arguments);
} catch (const Error& error) {
  const std::string& path = entry.source->source.path;
  throw Error("kernel '" + entry.name + (path.empty() ? "" : "' of '" + path) +
              "': " + error.what());
}

}  // namespace plait::detail
