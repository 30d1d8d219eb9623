// What spaces, characters and lines are. Every kernel takes its rules from here.
//
// A rule judges many positions at once, from the byte at each (`now`) and those before it. Each
// kernel includes this file in its own namespace, after defining:
//   Bytes         a byte for each position
//   Bits          a truth value for each position, with the operators &, | and ~
//   is, within    compare Bytes with a value and with a closed range, giving Bits
//   Marks         an unsigned integer with a bit for each position, the first in the lowest
//   ones          the number of bits that are set in Marks
//   StepWidths    LineWidths, or the same with narrower fields, whose type is Column
//   WC_RULE       what stands before a function

WC_RULE Bits ascii_space(Bytes now) { return is(now, ' ') | within(now, '\t', '\r'); }

WC_RULE Bits ascii_printable(Bytes now) { return within(now, ' ', '~'); }

/// Where the column goes back to 0.
WC_RULE Bits line_break(Bytes now) { return is(now, '\n') | within(now, '\f', '\r'); }

// Spaces need no decoding: they start with a lead byte, which is never part of another character.

/// U+00A0.
WC_RULE Bits no_break_space_of_two(Bytes back, Bytes now) { return is(back, 0xC2) & is(now, 0xA0); }

/// U+2007, U+202F and U+2060.
WC_RULE Bits no_break_space_of_three(Bytes back2, Bytes back, Bytes now) {
  return is(back2, 0xE2) &
         ((is(back, 0x80) & (is(now, 0x87) | is(now, 0xAF))) | (is(back, 0x81) & is(now, 0xA0)));
}

/// U+1680, U+2000 to U+200A but for U+2007, U+2028, U+2029, U+205F and U+3000.
WC_RULE Bits space_of_three(Bytes back2, Bytes back, Bytes now) {
  const Bits after_e2_80 = (within(now, 0x80, 0x8A) & ~is(now, 0x87)) | within(now, 0xA8, 0xA9);
  return (is(back2, 0xE2) & ((is(back, 0x80) & after_e2_80) | (is(back, 0x81) & is(now, 0x9F)))) |
         (is(now, 0x80) &
          ((is(back2, 0xE1) & is(back, 0x9A)) | (is(back2, 0xE3) & is(back, 0x80))));
}

WC_RULE Bits continuation(Bytes now) { return within(now, 0x80, 0xBF); }

/// The last bytes of valid characters beyond ASCII: none that is overlong, a surrogate or past
/// U+10FFFF.
WC_RULE Bits multibyte_end(Bytes back3, Bytes back2, Bytes back, Bytes now) {
  const Bits upper = within(back, 0xA0, 0xBF);
  const Bits three =
      within(back2, 0xE0, 0xEF) & ~(is(back2, 0xE0) & ~upper) & ~(is(back2, 0xED) & upper);
  const Bits lowest = within(back2, 0x80, 0x8F);
  const Bits four = within(back3, 0xF0, 0xF4) & continuation(back2) & ~(is(back3, 0xF0) & lowest) &
                    ~(is(back3, 0xF4) & ~lowest);
  return continuation(now) & (within(back, 0xC2, 0xDF) | (continuation(back) & (three | four)));
}

/// Decodes the character at a `multibyte_end` from the four bytes up to it, the latest lowest.
WC_RULE U32 code_point(U32 bytes) {
  const U32 bits =
      (bytes & 0x3F) | (bytes >> 2 & 0xFC0) | (bytes >> 4 & 0x3F000) | (bytes >> 6 & 0x1C0000);
  // Bit 6 tells a lead byte from a continuation. The bits from before the lead byte are dropped.
  const U32 of_two = 0U - (bytes >> 14 & 1);
  const U32 of_three = 0U - (bytes >> 22 & 1);
  return bits & ~(of_two & 0x1FF800) & ~(of_three & 0x1F0000);
}

/// Moves marks on by some positions. `earlier` are those of the step before.
WC_RULE Marks delayed(Marks marks, Marks earlier, U32 by) {
  return marks << by | earlier >> (8 * sizeof(Marks) - by);
}

/// Of the ends of spaces of one, two and three bytes, those whose space follows no other.
/// `earlier` has the ends of all spaces in the step before.
WC_RULE Marks word_ends(Marks one, Marks two, Marks three, Marks earlier) {
  const Marks all = one | two | three;
  return (one & ~delayed(all, earlier, 1)) | (two & ~delayed(all, earlier, 2)) |
         (three & ~delayed(all, earlier, 3));
}

/// Adds a step to the widths. A position takes a column for each of `first` and `second` that
/// marks it.
WC_RULE StepWidths lay_out(StepWidths widths, Marks first, Marks second, Marks tabs, Marks breaks) {
  Marks stops = tabs | breaks;
  U32 done = 0;  // Columns up to the last stop.
  for (; !widths.broken; stops &= stops - 1) {
    const Marks before = (stops - 1) & ~stops;
    const U32 columns = ones(first & before) + ones(second & before);
    widths.head.plain += widths.head.tabbed == 0 ? columns - done : 0;
    widths.head.tabbed += widths.head.tabbed == 0 ? 0 : columns - done;
    if (stops == 0) return widths;
    done = columns;
    widths.broken = (breaks & (before + 1)) != 0;
    if (!widths.broken) widths.head.tabbed = next_tab_stop(widths.head.tabbed);
  }
  for (; stops != 0; stops &= stops - 1) {
    const Marks before = (stops - 1) & ~stops;
    const U32 columns = ones(first & before) + ones(second & before);
    const Column column = widths.tail + (columns - done);
    done = columns;
    widths.longest = larger(widths.longest, column);
    widths.tail = next_tab_stop(column) * ones(tabs & (before + 1));
  }
  widths.tail += ones(first) + ones(second) - done;
  return widths;
}
