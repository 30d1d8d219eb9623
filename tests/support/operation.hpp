// The one computation that tests run on the CPU, on every kind of device and in the model.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include <plait/access.hpp>
#include <plait/matrix_view.hpp>

namespace plait::test {

using Word = std::uint64_t;

inline constexpr std::size_t max_operands = 6;

PLAIT_HOST_DEVICE inline Word mix(Word a, Word b) {
  const Word product = ((a ^ (a >> 29)) + b + 1) * 0x9E3779B97F4A7C15U;
  return product ^ (product >> 32);
}

enum class Formula : std::uint8_t {
  /// Each output element gets `constant` plus the same element of all that is read.
  sum,
  /// Each output element gets a hash of `constant` and of every input element.
  scramble,
};

/// Whatever the formula, an output is replaced by write() and added to by the other modes, so
/// that commuters and reducers give one result in any order.
struct Recipe {
  Formula formula = Formula::sum;
  Word constant = 0;
  unsigned idle_rounds = 0;  ///< Time to spend between reading and writing, a few cycles each.
  std::array<const Word*, 2> witnesses = {};  ///< Inputs that the runtime does not know about.
  Word* receipt = nullptr;                    ///< Gets the hash of the inputs, which is never 0.
};

struct Operation {
  PLAIT_HOST_DEVICE void add(MatrixView<Word> view, Mode mode) {
    views[count] = view;
    modes[count++] = mode;
  }

  PLAIT_HOST_DEVICE void operator()() const {
    for (std::size_t k = 0; k < count; ++k)
      if (modes[k] == Mode::scratch) store(k, recipe.constant);
    Word digest = mix(recipe.constant, hash(Mode::read) + hash(Mode::update));
    for (const Word* witness : recipe.witnesses)
      if (witness != nullptr) digest = mix(digest, *witness);
    for (volatile unsigned round = 0; round < recipe.idle_rounds;) round = round + 1;
    // Scratch memory that another task shares has changed by now.
    digest = mix(digest, hash(Mode::scratch)) | 1;
    for (std::size_t k = 0; k < count; ++k)
      if (modes[k] != Mode::read && modes[k] != Mode::scratch) store(k, digest);
    if (recipe.receipt != nullptr) *recipe.receipt = digest;
  }

  Recipe recipe = {};
  std::size_t count = 0;
  std::array<MatrixView<Word>, max_operands> views = {};
  std::array<Mode, max_operands> modes = {};

 private:
  [[nodiscard]] PLAIT_HOST_DEVICE Word hash(Mode mode) const {
    Word result = 0;
    for (std::size_t k = 0; k < count; ++k)
      for (std::size_t j = 0; modes[k] == mode && j < views[k].cols; ++j)
        for (std::size_t i = 0; i < views[k].rows; ++i) result = mix(result, views[k](i, j));
    return result;
  }

  [[nodiscard]] PLAIT_HOST_DEVICE Word term(std::size_t i, std::size_t j, Word digest) const {
    if (recipe.formula == Formula::scramble) return mix(digest, (i << 16) + j);
    Word total = recipe.constant;
    for (std::size_t k = 0; k < count; ++k)
      if (modes[k] == Mode::read) total += views[k](i, j);
    return total;
  }

  PLAIT_HOST_DEVICE void store(std::size_t k, Word digest) const {
    const bool replace = modes[k] == Mode::write || modes[k] == Mode::scratch;
    for (std::size_t j = 0; j < views[k].cols; ++j)
      for (std::size_t i = 0; i < views[k].rows; ++i)
        views[k](i, j) = (replace ? 0 : views[k](i, j)) + term(i, j, digest);
  }
};

}  // namespace plait::test
