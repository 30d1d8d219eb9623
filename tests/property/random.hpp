#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>

namespace plait::test {

/// Uses none of the standard distributions, so a seed means the same with every library.
class Random {
 public:
  explicit Random(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t word() { return engine_(); }
  std::size_t below(std::size_t limit) { return word() % limit; }
  std::size_t between(std::size_t first, std::size_t last) {
    return first + below(last - first + 1);
  }
  bool one_in(std::size_t count) { return below(count) == 0; }

  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  auto& element_of(auto& range) { return range[below(range.size())]; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace plait::test
