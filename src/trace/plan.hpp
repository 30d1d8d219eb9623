// The steps of a recording. They go into the spool once, and each launch refers to them.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "trace/records.hpp"
#include "trace/tracer.hpp"

namespace plait::detail::trace {

std::string encode_plan(std::span<const Tracer::Step> steps);

struct Plan {
  explicit Plan(Decoder in);

  struct Step {
    std::uint32_t name;   ///< 0 for a step that only joins others.
    std::uint32_t whole;  ///< The step itself, or the first slice of its data-parallel task.
    std::vector<std::uint32_t> after;  ///< These are whole.
    bool is_last = true;               ///< None comes after it.
  };

  std::vector<std::string> names;  ///< Quoted.
  std::vector<Step> steps;
};

}  // namespace plait::detail::trace
