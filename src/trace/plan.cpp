#include "trace/plan.hpp"

#include <unordered_map>

#include "trace/json_text.hpp"

namespace plait::detail::trace {

// Each step is the number of its name, the name itself if that is new, and its edges. A later slice
// of a task is only the distance back to the first.
std::string encode_plan(std::span<const Tracer::Step> steps) {
  std::unordered_map<std::string_view, std::size_t> names{{"", 0}};
  std::string bytes;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto& [name, whole, before] = steps[index];
    const std::size_t used = bytes.size();
    bytes.resize(used + name.size() + (before.size() + 5) * slack);
    Encoder out{bytes.data() + used};
    out.put(index - whole);
    if (whole == index) {
      const auto [entry, is_new] = names.try_emplace(name, names.size());
      out.put(entry->second);
      if (is_new) out.put(name);
      out.put(before.size());
      for (const std::uint32_t earlier : before) out.put(index - earlier);
    }
    bytes.resize(static_cast<std::size_t>(out.at - bytes.data()));
  }
  return bytes;
}

Plan::Plan(Decoder in) : names{quoted("join")} {
  for (std::uint32_t index = 0; !in.empty(); ++index) {
    const auto whole = static_cast<std::uint32_t>(index - in.number());
    if (whole != index) {
      steps.push_back({steps[whole].name, whole, {}, false});
      continue;
    }
    Step step{static_cast<std::uint32_t>(in.number()), index, {}};
    if (step.name == names.size()) names.push_back(quoted(in.text()));
    for (std::uint64_t count = in.number(); count > 0; --count) {
      const std::uint32_t earlier = steps[index - in.number()].whole;
      if (step.after.empty() || step.after.back() != earlier) step.after.push_back(earlier);
      steps[earlier].is_last = false;
    }
    steps.push_back(std::move(step));
  }
}

}  // namespace plait::detail::trace
