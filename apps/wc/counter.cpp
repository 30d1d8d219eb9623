#include "wc/counter.hpp"

#include <utility>

#include "common/device.hpp"
#include "wc/decoder.hpp"
#include "wc/kernels/simd_kernel.hpp"
#include "wc/stager.hpp"

namespace plait::wc {
namespace {

constexpr U64 block_bytes = 1 << 20;

/// The tallies of one round wait in memory until they are joined.
constexpr U64 round_bytes = 8192 * block_bytes;

/// Each piece is counted while it is in the cache of the core that read it.
Tally tally_block(Input& input, Extent block, const Alphabet& alphabet, std::span<U8> buffer) {
  Tally tally = start_of_text;
  tally.window = input.window_before(block.begin);
  if (block.size() == block_bytes && input.skip_hole(block)) {
    // Once the window is full of NULs, each further one is a character and nothing else.
    constexpr std::array<U8, sizeof(Window)> nuls{};
    add_simd(nuls, alphabet, tally);
    tally.characters = tally.bytes = block_bytes;
    return tally;
  }
  for (U64 i = 0; i < block.pieces(buffer.size()); ++i) {
    const Extent piece = block.piece(i, buffer.size());
    const Text text = input.read_at(piece.begin, buffer.first(piece.size()));
    add_simd(text, alphabet, tally);
    if (text.size() < piece.size()) break;
  }
  return tally;
}

}  // namespace

Counter::Counter(Alphabet alphabet, Place place) : alphabet_(std::move(alphabet)) {
  const Rules rules = alphabet_.rules();
  needs_text_ = alphabet_.wanted().lines || (rules.words | rules.characters | rules.widths) != 0;
  if (place.backend == nullptr) return;
  tool::start_device(runtime(), *place.backend);
  // One device, since the tally would follow the blocks from one to another.
  place.index = std::max(place.index, 0);
  if (needs_text_ && alphabet_.suits_kernels())
    stager_ = std::make_unique<Stager>(runtime(), alphabet_, place);
}

Counter::~Counter() = default;

Runtime& Counter::runtime() {
  if (!runtime_.has_started()) task_buffer_ = runtime_.get().variable<ReadBuffer>();
  return runtime_.get();
}

Counts Counter::count(Input& input) {
  if (stager_) return stager_->count(input);
  if (splits(input.extent().size())) return count_rest(input, tally_extent(input), *buffer_);
  // One core counts several times faster than a pipe delivers.
  return count_alone(input, *buffer_);
}

Counts Counter::count_alone(Input& input, ReadBuffer& buffer) const {
  if (!needs_text_) {
    U64 bytes = input.skip();
    for (Text text; !(text = input.read(buffer.bytes)).empty();) bytes += text.size();
    return alphabet_.only_wanted({.characters = bytes, .bytes = bytes});
  }
  if (alphabet_.suits_kernels()) return count_rest(input, start_of_text, buffer);
  Decoder decoder(alphabet_);
  for (Text text; !(text = input.read(buffer.bytes)).empty();) decoder.add(text);
  return decoder.finish();
}

Counts Counter::count_rest(Input& input, Tally tally, ReadBuffer& buffer) const {
  for (Text text; !(text = input.read(buffer.bytes)).empty();) add_simd(text, alphabet_, tally);
  return alphabet_.finish(tally);
}

Tally Counter::tally_extent(Input& input) {
  const Extent extent = input.extent();
  Tally tally = start_of_text;
  bool has_shrunk = false;
  for (U64 turn = 0; turn < extent.pieces(round_bytes) && !has_shrunk; ++turn) {
    const Extent round = extent.piece(turn, round_bytes);
    const auto tallies = runtime().vector<Tally>(round.pieces(block_bytes));
    runtime().submit(
        {.name = "count blocks"},
        [&](std::size_t i, ReadBuffer& mine, std::span<Tally> all) {
          all[i] = tally_block(input, round.piece(i, block_bytes), alphabet_, mine.bytes);
        },
        range(tallies.size()), task_buffer_.scratch(), tallies.write());

    // The text ends with the first block that came short, whatever was read beyond it.
    const auto all = runtime().acquire(tallies.read());
    for (std::size_t i = 0; i < tallies.size() && !has_shrunk; ++i) {
      tally = join(tally, (*all)[i]);
      has_shrunk = (*all)[i].bytes < round.piece(i, block_bytes).size();
    }
  }
  input.seek(extent.begin + tally.bytes);
  return tally;
}

}  // namespace plait::wc
