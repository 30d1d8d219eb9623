#include "wc/counter.hpp"

#include <utility>

namespace plait::wc {
namespace {

/// Files in /sys claim the size of a page, whatever they hold.
constexpr std::uint64_t largest_page = 64 << 10;

}  // namespace

Counter::Counter(Rules rules, Place place)
    : Counter(rules, place.backend == nullptr ? cpu_engine(rules) : staged_engine(rules, place)) {}

Counter::Counter(Rules rules, std::unique_ptr<Engine> engine)
    : rules_(rules), engine_(std::move(engine)) {}

Result Counter::count(int descriptor) {
  Input input(descriptor);
  Counts counts;
  Window window = start_of_text;
  if (input.extent().size() >= parallel_from) {
    counts = engine_->count_extent(input);
    // If the file has shrunk, its text ends before the extent does.
    const std::uint64_t reached = input.extent().begin + counts.bytes;
    window = input.window_before(reached);
    input.seek(reached);
  }
  counts += engine_->count_rest(input, window);
  if (in_word(window, rules_)) ++counts.words;
  return {counts, input.error()};
}

Result Counter::measure(int descriptor) {
  Input input(descriptor);
  std::uint64_t skipped = 0;
  if (input.extent().size() > largest_page) {
    skipped = input.extent().size();
    input.seek(input.extent().end);
  }
  Window window = start_of_text;
  const Counts rest = engine_->count_rest(input, window);
  return {{.bytes = skipped + rest.bytes}, input.error()};
}

}  // namespace plait::wc
