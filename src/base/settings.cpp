#include "base/settings.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

#include <plait/error.hpp>

#include "base/cpu_count.hpp"

namespace plait::detail {
namespace {

constexpr int most_workers = 4096;

std::string default_model_directory() {
  if (const char* given = std::getenv("PLAIT_MODEL_DIR")) return given;
  const char* cache = std::getenv("XDG_CACHE_HOME");
  if (cache != nullptr && *cache == '/') return std::string(cache) + "/plait";
  const char* home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? std::string(home) + "/.cache/plait" : "";
}

template <class Number>
std::optional<Number> variable(const char* name, Number least, Number most) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  const std::string_view text = value;
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || number < least || number > most)
    throw Error(std::string(name) + " is '" + value + "'; it must be a whole number from " +
                std::to_string(least) + " to " + std::to_string(most));
  return number;
}

std::optional<std::chrono::nanoseconds> seconds_in(const char* name) {
  const char* value = std::getenv(name);
  if (value == nullptr || *value == '\0') return std::nullopt;
  const std::string_view text = value;
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), seconds);
  if (error != std::errc() || end != text.end() || !(seconds >= 0) || seconds > 1e9)
    throw Error(std::string(name) + " is '" + value + "'; it must be a number of seconds");
  return std::chrono::ceil<std::chrono::nanoseconds>(std::chrono::duration<double>(seconds));
}

void complete_checks(Config& config) {
  if (!config.check) config.check = variable("PLAIT_CHECK", 0, 2).value_or(0);
  if (*config.check < 0 || *config.check > 2) throw Error("check must be 0, 1 or 2");
  if (!config.seed) config.seed = variable<std::uint64_t>("PLAIT_SEED", 0, UINT64_MAX);
  if (!config.watchdog) config.watchdog = seconds_in("PLAIT_WATCHDOG");
  if (config.watchdog && config.watchdog->count() < 0) throw Error("watchdog cannot be negative");
  if (!config.watchdog_aborts) config.watchdog_aborts = variable("PLAIT_WATCHDOG_ABORT", 0, 1) == 1;
}

}  // namespace

Config complete(Config config, unsigned usual_workers) {
  if (config.device_share && config.device_share->index >= config.device_share->count)
    throw Error("device_share needs an index below its count");
  if (config.cpu_workers > most_workers)
    throw Error("cpu_workers must be at most " + std::to_string(most_workers));
  if (config.cpu_workers == 0) {
    const auto given = variable("PLAIT_CPU_WORKERS", 1, most_workers);
    config.cpu_workers = given                ? static_cast<unsigned>(*given)
                         : usual_workers != 0 ? usual_workers
                                              : usable_cpus();
  }
  if (config.max_devices < 0)
    config.max_devices = variable("PLAIT_MAX_DEVICES", 0, INT_MAX).value_or(INT_MAX);
  if (!config.model_directory) config.model_directory = default_model_directory();
  if (const char* given = std::getenv("PLAIT_TRACE"); given != nullptr && !config.trace_file)
    config.trace_file = given;
  complete_checks(config);
  return config;
}

bool sets_openmp_binding() {
  static const bool is_set = std::ranges::any_of(
      std::array{"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY", "KMP_AFFINITY"},
      [](const char* name) { return std::getenv(name) != nullptr; });
  return is_set;
}

}  // namespace plait::detail
