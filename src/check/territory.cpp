#include "check/territory.hpp"

#include <array>
#include <cinttypes>
#include <cstdio>
#include <utility>

#include "check/sandbox.hpp"

namespace plait::detail {
namespace {

using RunList = std::vector<Spans::Run>;

bool holds(const Node& node, std::uintptr_t address) {
  bool found = false;
  return survives([&] { found = memory_of(node).contains(address); }) && found;
}

/// The smallest part around the address, in a cut that is in use.
const Node* part_at(const Node& node, std::uintptr_t address) {
  for (const Partition* partition : node.cuts.open())
    for (const auto& part : partition->parts)
      if (holds(*part, address)) return part_at(*part, address);
  return &node;
}

}  // namespace

Territory::Territory(const CheckedCall& call, std::span<const Node* const> roots,
                     std::span<const Node* const> lent)
    : call_(call), roots_(roots) {
  RunList read;
  RunList changed;
  RunList written;
  RunList temporary;
  RunList free;
  for (const auto& [handle, memory, mode, may_have_padding] : call.operands) {
    // An object may have mutable members, and assigning to one reads it.
    const bool is_inert = !memory->layout->is_lively;
    const bool starts_blank = is_inert && !may_have_padding && !call.has_helpers;
    RunList* list = &changed;
    if (mode == Mode::read) list = is_inert ? &read : &free;
    if (mode == Mode::write && starts_blank) list = &written;
    if (mode == Mode::scratch) list = starts_blank ? &temporary : &free;
    list_memory(*memory, *list, read);
  }
  for (const Node* node : lent) list_memory(*node, free, free);

  RunList variable;
  RunList constant;
  // A layout that cannot be listed just now leaves its data unwatched.
  for (std::size_t next = 0; next < roots.size();) {
    survives([&] {
      while (next < roots.size()) {
        const Node& root = *roots[next++];
        if (root.layout->read_only && root.layout->is_lively) continue;
        list_memory(root, root.layout->read_only ? constant : variable, constant);
      }
    });
  }

  const Spans reads(std::move(read));
  const Spans updates(std::move(changed));
  const Spans writes(std::move(written));
  const Spans others(std::move(free));
  const Spans constants(std::move(constant));
  scratch = Spans(std::move(temporary));
  results = updates | writes;
  declared = results | reads | scratch | others;
  blank = writes - reads - updates - others;
  read_only = (reads | constants) - results - scratch - others;
  forbidden = Spans(std::move(variable)) - declared - constants;
}

std::string Territory::describe(Mistake mistake, std::uintptr_t address) const {
  if (mistake == Mistake::writes_read_access || mistake == Mistake::relies_on_old_value) {
    for (std::size_t i = 0; i < call_.operands.size(); ++i)
      if (const auto& operand = call_.operands[i]; holds(*operand.memory, address))
        return describe_mistake(mistake, *operand.handle, i, operand.mode);
    mistake = Mistake::writes_undeclared;
  }
  std::array<char, 32> place{};
  std::snprintf(place.data(), place.size(), " at 0x%" PRIxPTR, address);
  for (const Node* root : roots_)
    if (holds(*root, address))
      return describe_mistake(mistake, detail::describe(*part_at(*root, address)) + place.data());
  return describe_mistake(mistake, std::string("data") + place.data());
}

std::string describe_mistake(Mistake mistake, const std::string& data, Mode mode) {
  const std::string start = "PLAIT_CHECK: it ";
  if (mistake == Mistake::writes_read_access)
    return start + "writes to " + data + ", which it has declared for reading only";
  if (mistake != Mistake::relies_on_old_value)
    return start + (mistake == Mistake::reads_undeclared ? "reads " : "writes to ") + data +
           ", which it has not declared";
  return start + "relies on the old value of " + data +
         (mode == Mode::scratch ? ", which has none" : ", which it has declared for writing only");
}

std::string describe_mistake(Mistake mistake, const Node& handle, std::size_t access, Mode mode) {
  const std::string data = mode == Mode::scratch ? "scratch memory" : describe(handle);
  return describe_mistake(mistake, data + " (access " + std::to_string(access + 1) + ")", mode);
}

}  // namespace plait::detail
