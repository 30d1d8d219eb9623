// Long lists, intersected by tasks.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include <plait/plait.hpp>

#include "intersect/lists.hpp"

namespace bench {

using Word = std::uint32_t;

struct LongLists : Lists<Word> {
  std::string name;
  std::vector<Word> common;
};

/// Calls `function` for each of the cases, with `size` elements in each list.
void for_long_lists(std::size_t size, const std::function<void(const LongLists&)>& function);

/// The median in milliseconds, after a first run that uploads and compiles.
double warm_time(const std::function<void()>& run);

/// Like Thrust's call, a run ends when the host has the count. It has `calls` intersections.
double time_plait(plait::Runtime& rt, plait::Place place, const LongLists& lists, int calls = 1);

void time_on_all_cores(std::size_t size);

}  // namespace bench
