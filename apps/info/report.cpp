#include "report.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include <plait/build.hpp>

namespace plait::info {
namespace {

struct Memory {
  std::string name;
  std::size_t bytes;
};

std::string device_id(const BackendInfo& backend, std::size_t index) {
  return fmt::format("{}:{}", backend.name, index);
}

std::vector<Memory> memories(const Machine& machine) {
  std::vector<Memory> all{{"host", machine.host_memory}};
  for (const auto& backend : machine.backends)
    for (std::size_t i = 0; i < backend.devices.size(); ++i)
      all.push_back({device_id(backend, i), backend.devices[i].memory});
  return all;
}

}  // namespace

std::string as_text(const Machine& machine) {
  constexpr double gibibyte = 1 << 30;
  std::string text =
      fmt::format("Plait {}\nCPU workers: {}\nMemories:\n", PLAIT_VERSION, machine.cpu_workers);
  for (const auto& [name, bytes] : memories(machine))
    text += fmt::format("  {:<8} {:.1f} GiB\n", name, static_cast<double>(bytes) / gibibyte);
  text += "Devices:\n";
  for (const auto& backend : machine.backends) {
    if (backend.devices.empty())
      text += fmt::format("  {:<8} absent: {}\n", backend.name, backend.why_absent);
    for (std::size_t i = 0; i < backend.devices.size(); ++i)
      text += fmt::format("  {:<8} {}\n", device_id(backend, i), backend.devices[i].name);
  }
  return text;
}

std::string as_json(const Machine& machine) {
  using Json = nlohmann::ordered_json;
  Json report{{"version", PLAIT_VERSION}, {"cpu_workers", machine.cpu_workers}};
  for (const auto& [name, bytes] : memories(machine))
    report["memories"].push_back({{"name", name}, {"bytes", bytes}});
  for (const auto& backend : machine.backends) {
    Json devices = Json::array();
    for (std::size_t i = 0; i < backend.devices.size(); ++i)
      devices.push_back({{"name", backend.devices[i].name}, {"memory", device_id(backend, i)}});
    report["backends"].push_back(
        {{"name", backend.name},
         {"devices", devices},
         {"why_absent", backend.devices.empty() ? Json(backend.why_absent) : Json()}});
  }
  return report.dump(2) + '\n';
}

}  // namespace plait::info
