// The longest line. Measuring a line takes a look-up for each character beyond ASCII and a turn of
// a loop for each tab, but few lines can set a record. So a bound that takes only population
// counts picks the lines to measure.

/// Marks the columns of the characters of two and three bytes whose widths are known, and returns
/// the rest of the `ends`. Vectors decode at every position, which leaves each character a load.
HWY_INLINE Marks look_up_basic_plane(const U8* step, Marks ends, const Alphabet& alphabet,
                                     Marks& odd, Marks& second) {
  alignas(64) std::array<U8, 2 * step_bytes> codes;
  for (std::size_t i = 0; i < step_bytes; i += hn::Lanes(Tag())) {
    const Bytes back = load(step + i - 1);
    const Bytes top = hn::IfThenElseZero(continuation(back), hn::ShiftLeft<4>(load(step + i - 2)));
    hn::StoreInterleaved2(
        hn::Or(hn::And(load(step + i), hn::Set(Tag(), 0x3F)), hn::ShiftLeft<6>(back)),
        hn::Or(low_nibbles(hn::ShiftRight<2>(back)), top), Tag(), &codes[2 * i]);
  }
  alignas(64) std::array<U8, step_bytes> known{};
  for (Marks rest = ends & ~mark<among<0xF0, 0xF4>>(step - 3); rest != 0; rest &= rest - 1) {
    const auto at = static_cast<std::size_t>(std::countr_zero(rest));
    std::uint16_t code = 0;
    std::memcpy(&code, &codes[2 * at], sizeof(code));
    known[at] = alphabet.known_width(code);
  }
  odd |= mark<among<2>>(known.data());
  second |= mark<among<3>>(known.data());
  return ends & mark<among<0>>(known.data());
}

/// Adds whole steps to the widths.
inline HWY_NOINLINE LineWidths measure(const U8* step, const U8* end, const Alphabet& alphabet,
                                       LineWidths widths) {
  const U32 encoding = alphabet.rules().encoding;
  for (; step != end; step += step_bytes) {
    Marks odd = mark<ascii_printable>(step);
    Marks second = 0;
    Marks ends = encoding == plain_ascii ? 0 : mark<among<0x80, 0xFF>>(step);
    if (ends != 0 && encoding == utf8)
      ends = look_up_basic_plane(step, multibyte_ends(step), alphabet, odd, second);
    for (; ends != 0; ends &= ends - 1) {
      const int at = std::countr_zero(ends);
      U32 bytes = 0;
      std::memcpy(&bytes, step + at - 3, sizeof(bytes));
      const unsigned width =
          alphabet.width(encoding == utf8 ? code_point(__builtin_bswap32(bytes)) : step[at]);
      odd |= Marks{width & 1} << at;
      second |= Marks{width >> 1} << at;
    }
    widths = lay_out(widths, odd | second, second, mark<among<'\t'>>(step), mark<line_break>(step));
  }
  return widths;
}

/// The most columns that the bytes of a step can take. In UTF-8 a character has one for its
/// second byte, and another for its third.
class Ceiling {
 public:
  HWY_INLINE Ceiling(const U8* step, U32 encoding)
      : narrow_(mark<ascii_printable>(step)), tabs_(mark<among<'\t'>>(step)) {
    if (encoding == utf8)
      narrow_ |= mark<among<0xC2, 0xF4>>(step - 1) | mark<among<0xE0, 0xF4>>(step - 2);
    if (encoding == single_byte) narrow_ |= mark<among<0x80, 0xFF>>(step);
  }

  [[nodiscard]] HWY_INLINE U64 of(Marks part) const {
    return ones(narrow_ & part) + 8 * ones(tabs_ & part);
  }

 private:
  Marks narrow_;
  Marks tabs_;
};

/// What `Ceiling` has given before `at` to a character that has yet to end, at most.
HWY_INLINE U64 cut_character(const U8* at, U32 encoding) {
  return encoding == utf8 && at[-1] >= 0x80 ? 2 : 0;
}

inline HWY_NOINLINE void add_widths(Text steps, const Alphabet& alphabet, LineWidths& widths) {
  const U32 encoding = alphabet.rules().encoding;
  U64 measured = 0;    // `widths` goes up to here.
  U64 last_break = 0;  // The open line starts in this step, if that is later.
  const auto catch_up = [&](U64 to) {
    // The end of a skipped line then counts as a line, which is no wider than the whole.
    if (last_break > measured) {
      measured = last_break;
      widths.tail = 0;
    }
    widths = measure(steps.data() + measured, steps.data() + to, alphabet, widths);
    measured = to;
  };

  // The first line may have started anywhere, so it is always measured.
  constexpr U64 unbounded = U64{1} << 62;
  U64 open = unbounded;
  U64 longest = widths.longest;
  for (U64 at = 0; at < steps.size();) {
    const U8* step = steps.data() + at;
    const Ceiling ceiling(step, encoding);
    const Marks breaks = mark<line_break>(step);
    const U64 all = ceiling.of(~Marks{0});
    const U64 first = ceiling.of((breaks - 1) & ~breaks);
    const U64 last = ceiling.of(~(~Marks{0} >> std::countl_zero(breaks | 1)));
    const U64 if_broken = 0 - U64{breaks != 0};
    if (HWY_UNLIKELY((std::max(open + first, all - first - last) & if_broken) > longest)) {
      // Where the bound fails again and again, as in a table, go on without it for a while.
      at = std::min<U64>(steps.size(), at + (at - measured < 2 * step_bytes ? 32 : 1) * step_bytes);
      catch_up(at);
      longest = widths.longest;
      open = widths.tail + cut_character(steps.data() + at, encoding);
    } else {
      open = (last & if_broken) | ((open + all) & ~if_broken);
      last_break = std::max(last_break, at & if_broken);
      at += step_bytes;
    }
  }
  catch_up(steps.size());
}
