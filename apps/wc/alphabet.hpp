#pragma once

#include <atomic>
#include <cstdlib>
#include <memory>
#include <vector>

#include "wc/text.hpp"

namespace plait::wc {

/// What the process's locale says about characters, as far as the wanted counts depend on it.
/// The locale must not change while this is in use. Any thread may use it.
class Alphabet {
 public:
  /// With `no_break`, no-break spaces separate words.
  explicit Alphabet(Wanted wanted, bool no_break = true);

  [[nodiscard]] Wanted wanted() const { return wanted_; }
  [[nodiscard]] Rules rules() const { return rules_; }

  /// Whether `rules` describe the locale. If not, only a Decoder can count.
  [[nodiscard]] bool suits_kernels() const { return suits_kernels_; }

  [[nodiscard]] bool is_space(char32_t character) const;

  /// The columns, at most 2, of a code point in UTF-8 or else of a byte. Needs `rules().widths`.
  [[nodiscard]] unsigned width(U32 code) const {
    const unsigned known = known_width(code);
    return known != 0 ? known - 1 : learn_width(code);
  }

  /// One more than `width` if that has been called for the code, else 0.
  [[nodiscard]] U8 known_width(U32 code) const {
    return std::atomic_ref(known_widths_.get()[code]).load(std::memory_order_relaxed);
  }

  /// `width` of every code, for a device. Never empty.
  [[nodiscard]] std::vector<U8> width_table() const;

  /// The counts of a whole text.
  [[nodiscard]] Counts finish(const Tally& tally) const;
  [[nodiscard]] Counts only_wanted(Counts counts) const;

 private:
  struct Free {
    void operator()(U8* memory) const { std::free(memory); }
  };

  void study_single_bytes();
  [[nodiscard]] bool is_usual_utf8() const;
  [[nodiscard]] U32 codes() const { return rules_.encoding == utf8 ? 0x110000 : 0x100; }
  [[nodiscard]] unsigned ask_width(U32 code) const;
  [[nodiscard]] unsigned learn_width(U32 code) const;

  Wanted wanted_;
  Rules rules_;
  bool suits_kernels_ = true;
  /// One more than the width, or 0. Asking for all would take longer than counting most files.
  std::unique_ptr<U8, Free> known_widths_;
};

}  // namespace plait::wc
