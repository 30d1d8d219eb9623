#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "common/descriptor.hpp"
#include "common/progress.hpp"

namespace plait::trace {

/// A file, or standard input for "-", in blocks.
class Input {
 public:
  explicit Input(const std::string& path)
      : file_(path), progress_(file_.name(), static_cast<std::uint64_t>(file_.status().st_size)) {}

  /// Empty at the end. A zero follows it.
  [[gnu::noinline]] std::string_view next() {
    const std::size_t count = has_ended_ ? 0 : file_.read(buffer_.data(), buffer_.size() - 1);
    has_ended_ = count < buffer_.size() - 1;
    buffer_[count] = 0;
    passed_ += count;
    progress_.advance(count);
    return {buffer_.data(), count};
  }

  [[nodiscard]] std::size_t passed() const { return passed_; }

 private:
  tool::Descriptor file_;
  tool::Progress progress_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{1} << 17);
  std::size_t passed_ = 0;
  bool has_ended_ = false;  ///< A terminal would wait again if it were asked twice.
};

/// RapidJSON's idea of a stream. It ends in zeros.
class Cursor {
 public:
  using Ch = char;

  explicit Cursor(Input& input) : input_(&input) {
    refill();
    if (ahead().starts_with("\xef\xbb\xbf")) Take(), Take(), Take();
  }

  [[nodiscard]] char Peek() const { return *at_; }
  char Take() {
    const char taken = *at_;
    if (++at_ >= end_) [[unlikely]]
      refill();
    return taken;
  }
  [[nodiscard]] std::size_t Tell() const { return input_->passed() - ahead().size(); }

  [[nodiscard]] std::string_view ahead() const { return {at_, end_}; }
  [[nodiscard]] bool has_ended() const { return at_ == end_; }

  // Only parsing in place would call these.
  static char* PutBegin() { return nullptr; }
  static void Put(char /*letter*/) {}
  static std::size_t PutEnd(char* /*begin*/) { return 0; }

 private:
  void refill() {
    const std::string_view block = input_->next();
    at_ = block.data();
    end_ = at_ + block.size();
  }

  Input* input_;
  const char* at_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace plait::trace
