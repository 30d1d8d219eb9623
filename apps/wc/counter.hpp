// The library behind plait-wc.
#pragma once

#include <array>
#include <memory>

#include <plait/plait.hpp>

#include "common/lazy_runtime.hpp"
#include "wc/alphabet.hpp"
#include "wc/input.hpp"
#include "wc/text.hpp"

namespace plait::wc {

class Stager;

/// Large enough to spread the cost of a system call, small enough to stay in a level 2 cache.
struct alignas(4096) ReadBuffer {
  // User-provided, so that no page is touched before it is read into.
  ReadBuffer() {}
  std::array<U8, 256 << 10> bytes;
};

/// Counts one input after another, each from its position to its end, where it leaves it. After
/// `Input::error`, the counts are those of the text that was read.
class Counter {
 public:
  /// Files of these sizes repay waking the workers, and starting them.
  static constexpr U64 parallel_from = 4 << 20;
  static constexpr U64 start_from = 16 << 20;

  /// Counts on the CPU, unless `place` names a back end. Throws if that has no device.
  explicit Counter(Alphabet alphabet, Place place = cpu);
  ~Counter();

  Counts count(Input& input);

  /// Counts on the calling thread, which may be any.
  Counts count_alone(Input& input, ReadBuffer& buffer) const;

  /// Whether `count` shares a regular file of this size among the workers.
  [[nodiscard]] bool splits(U64 size) const {
    return size >= (runtime_.has_started() ? parallel_from : start_from) && needs_text_ &&
           alphabet_.suits_kernels();
  }
  [[nodiscard]] bool uses_device() const { return stager_ != nullptr; }

  /// Started at the first call.
  Runtime& runtime();

  /// For the `scratch()` of tasks that read. The workers keep their copies from file to file.
  [[nodiscard]] const Data<ReadBuffer>& task_buffer() const { return task_buffer_; }

 private:
  Tally tally_extent(Input& input);
  Counts count_rest(Input& input, Tally tally, ReadBuffer& buffer) const;

  Alphabet alphabet_;
  bool needs_text_;  ///< The number of bytes is not enough.
  std::unique_ptr<ReadBuffer> buffer_ = std::make_unique<ReadBuffer>();
  tool::LazyRuntime runtime_;
  Data<ReadBuffer> task_buffer_;
  std::unique_ptr<Stager> stager_;
};

}  // namespace plait::wc
