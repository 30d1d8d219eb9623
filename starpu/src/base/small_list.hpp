#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <span>

namespace plait::starpu {

/// A list of plain values that needs no allocation for as many as most tasks have.
template <class T>
class SmallList {
 public:
  SmallList() {}  // NOLINT(modernize-use-equals-default): leaves the array as it is
  SmallList(const SmallList&) = delete;
  SmallList& operator=(const SmallList&) = delete;

  void push(const T& value) {
    if (size_ == room_) [[unlikely]]
      grow();
    data_[size_++] = value;
  }

  [[nodiscard]] std::span<T> all() const { return {data_, size_}; }

 private:
  [[gnu::noinline]] void grow() {
    auto larger = std::make_unique_for_overwrite<T[]>(8 * room_);
    std::copy_n(data_, size_, larger.get());
    many_ = std::move(larger);
    data_ = many_.get();
    room_ *= 8;
  }

  std::array<T, 16> few_;
  std::unique_ptr<T[]> many_;
  T* data_ = few_.data();
  std::size_t size_ = 0;
  std::size_t room_ = few_.size();
};

}  // namespace plait::starpu
