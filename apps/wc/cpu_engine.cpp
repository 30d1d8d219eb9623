#include <array>
#include <functional>
#include <optional>

#include <plait/plait.hpp>

#include "wc/engine.hpp"
#include "wc/simd_kernel.hpp"

namespace plait::wc {
namespace {

/// Large enough to spread the cost of a system call, small enough to stay in a level 2 cache.
constexpr std::size_t buffer_bytes = 256 << 10;
constexpr std::size_t block_bytes = 4 * buffer_bytes;

// Reading is as fast as mapping at its best, twice as fast where the page cache has small pages,
// and cannot fault when the file shrinks.
void count_block(Input* input, Range block, Rules rules, std::span<std::uint8_t> buffer,
                 Counts& counts) {
  Window window = input->window_before(block.begin);
  for (auto at = block.begin; at < block.end; at += buffer.size()) {
    const Text text = input->read_at(at, buffer.first(block.piece(at, buffer.size()).size()));
    counts += count_simd(text, window, rules);
    window = slide(window, text);
  }
}

class CpuEngine final : public Engine {
 public:
  explicit CpuEngine(Rules rules) : rules_(rules) {}

  Counts count_extent(Input& input) override {
    if (!runtime_) runtime_.emplace();
    Counts counts;
    const auto sum = runtime_->data(counts).reduce_with({}, std::plus{});
    const auto buffer = runtime_->vector<std::uint8_t>(buffer_bytes);
    const Range extent = input.extent();
    for (auto at = extent.begin; at < extent.end; at += block_bytes)
      runtime_->submit(Kernel("count block", count_block), &input, extent.piece(at, block_bytes),
                       rules_, buffer.scratch(), sum.reduce());
    runtime_->wait();
    return counts;
  }

  // One core counts several times faster than a pipe delivers, so this needs no runtime.
  Counts count_rest(Input& input, Window& window) override {
    Counts counts;
    for (;;) {
      const Text text = input.read(buffer_);
      counts += count_simd(text, window, rules_);
      window = slide(window, text);
      if (text.size() < buffer_.size()) return counts;
    }
  }

 private:
  alignas(64) std::array<std::uint8_t, buffer_bytes> buffer_;  // Untouched pages cost nothing.
  Rules rules_;
  std::optional<Runtime> runtime_;
};

}  // namespace

std::unique_ptr<Engine> cpu_engine(Rules rules) { return std::make_unique<CpuEngine>(rules); }

}  // namespace plait::wc
