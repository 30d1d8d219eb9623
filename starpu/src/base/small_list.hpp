#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <vector>

namespace plait::starpu {

/// A list of plain values that needs no allocation for as many as most tasks have.
template <class T>
class SmallList {
 public:
  SmallList() {}  // NOLINT(modernize-use-equals-default): leaves the array as it is
  SmallList(const SmallList&) = delete;
  SmallList& operator=(const SmallList&) = delete;

  void push(const T& value) {
    if (size_ < few_.size()) [[likely]]
      few_[size_] = value;
    else
      push_beyond(value);
    ++size_;
  }

  [[nodiscard]] std::span<T> all() { return {many_.empty() ? few_.data() : many_.data(), size_}; }

 private:
  [[gnu::noinline]] void push_beyond(T value) {
    if (many_.empty()) many_.assign(few_.begin(), few_.end());
    many_.push_back(value);
  }

  std::size_t size_ = 0;
  std::vector<T> many_;
  std::array<T, 16> few_;
};

}  // namespace plait::starpu
