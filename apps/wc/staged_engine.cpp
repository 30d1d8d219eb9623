#include <array>
#include <functional>
#include <utility>
#include <vector>

#include <plait/cuda.hpp>
#include <plait/plait.hpp>

#include "wc/block.hpp"
#include "wc/cuda_kernel.hpp"
#include "wc/engine.hpp"
#include "wc/simd_kernel.hpp"

namespace plait::wc {
namespace {

/// Blocks are used in turn. Each is free for the next read once it has been counted, so this many
/// are being read, uploaded or counted at a time.
using Ring = std::array<Block, 16>;

void read_block(Input* input, Range range, Block& block) {
  block.before = input->window_before(range.begin);
  block.size = input->read_at(range.begin, std::span(block.text).first(range.size())).size();
}

void count_cpu(const Block& block, Rules rules, Counts& counts) {
  counts += count_simd({block.text, block.size}, block.before, rules);
}

const Kernel read_kernel("read block", read_block);
const Kernel count_kernel("count block", count_cpu, PLAIT_CUDA_IMPL(count_cuda));

class StagedEngine final : public Engine {
 public:
  StagedEngine(Rules rules, Place place) : rules_(rules), place_(place) {
    if (place.backend != nullptr && runtime_.start(*place.backend) == 0) {
      const BackendInfo info = probe(*place.backend);
      throw Error("no " + info.name + " device: " +
                  (info.devices.empty() ? info.why_absent : "the runtime may use none"));
    }
    for (Block& block : *ring_) blocks_.push_back(runtime_.data(block));
  }

  Counts count_extent(Input& input) override {
    const Range extent = input.extent();
    for (auto at = extent.begin; at < extent.end; at += Block::capacity) {
      const auto& block = next_block();
      runtime_.submit(read_kernel, &input, extent.piece(at, Block::capacity), block.write());
      submit_count(block);
    }
    return take_counts();
  }

  Counts count_rest(Input& input, Window& window) override {
    for (bool more = true; more;) {
      const auto& block = next_block();
      {
        const auto held = runtime_.acquire(block.write());
        const Text text = input.read(held->text);
        held->size = text.size();
        held->before = window;
        window = slide(window, text);
        more = text.size() == Block::capacity;
      }
      submit_count(block);
    }
    return take_counts();
  }

 private:
  const Data<Block>& next_block() { return blocks_[turn_++ % blocks_.size()]; }

  void submit_count(const Data<Block>& block) {
    runtime_.submit({.on = place_}, count_kernel, block.read(), rules_, sum_.reduce());
  }

  Counts take_counts() {
    runtime_.wait();
    return std::exchange(counts_, {});
  }

  Rules rules_;
  Place place_;
  std::size_t turn_ = 0;
  Counts counts_;
  std::unique_ptr<Ring> ring_ = std::make_unique_for_overwrite<Ring>();
  cuda::Pinned pinned_{std::span(*ring_)};
  Runtime runtime_;
  std::vector<Data<Block>> blocks_;
  Data<Counts> sum_ = runtime_.data(counts_).reduce_with({}, std::plus{});
};

}  // namespace

std::unique_ptr<Engine> staged_engine(Rules rules, Place place) {
  return std::make_unique<StagedEngine>(rules, place);
}

}  // namespace plait::wc
