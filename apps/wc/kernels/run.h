// What one thread of a GPU does: it tallies a run of the text, step by step.
//
// Needs WC_GLOBAL for pointers, WC_NOTHING to clear a struct, and `load_aligned`.

struct Source {
  WC_GLOBAL const U8* buffer;
  U64 begin;
  U64 end;
  U64 before;  ///< The window of the text so far.
};

/// No byte outside the text is read. `at` may have wrapped below 0.
WC_RULE U32 byte_at(struct Source text, U64 at) {
  if (at - text.begin < text.end - text.begin) return text.buffer[at];
  const U64 back = text.begin - 1 - at;
  return back < 8 ? (U32)(text.before >> 8 * back) & 0xFF : 0;
}

WC_RULE bool is_inside(struct Source text, U64 at) {
  return at >= text.begin && at < text.end && text.end - at >= step_bytes;
}

WC_RULE Bytes load_step(struct Source text, U64 at) {
  if (is_inside(text, at)) return load_aligned(text.buffer + at);
  Bytes bytes = WC_NOTHING;
  WC_NO_UNROLL
  for (int i = 0; i < step_bytes; ++i) {
    WC_UNROLL
    for (int k = 0; k < 7; ++k) bytes.word[k] = bytes.word[k] >> 8 | bytes.word[k + 1] << 24;
    bytes.word[7] = bytes.word[7] >> 8 | byte_at(text, at + i) << 24;
  }
  return bytes;
}

/// The positions of a step that come before `limit`.
WC_RULE Marks short_of(U64 limit, U64 at) {
  if (limit <= at) return 0;
  return limit - at >= step_bytes ? ~0U : (1U << (limit - at)) - 1;
}

WC_RULE Bytes look_back(Bytes now, Bytes earlier, U32 by) {
  WC_UNROLL
  for (int k = 0; k < 8; ++k) now.word[k] = delayed(now.word[k], earlier.word[k], by);
  return now;
}

struct Columns {
  Marks first;
  Marks second;
};

/// Adds the widths of the characters that end at `ends`. `last` is the word before the step.
WC_RULE struct Columns look_up(struct Columns columns, Marks ends, Bytes raw, U32 last,
                               bool is_utf8, WC_GLOBAL const U8* widths) {
  U32 bytes = (last << 8 & 0xFF0000) | (last >> 8 & 0xFF00) | last >> 24;
  WC_UNROLL
  for (int i = 0; i < step_bytes; ++i) {
    bytes = bytes << 8 | (raw.word[i / 4] >> 8 * (i % 4) & 0xFF);
    const U32 width = (ends >> i & 1) ? widths[is_utf8 ? code_point(bytes) : bytes & 0xFF] : 0;
    columns.first |= (width + 1) >> 1 << i;
    columns.second |= width >> 1 << i;
  }
  return columns;
}

struct Run {
  struct Tally tally;
  bool is_bound;  ///< The widths may be too large.
};

/// Unless it `looks_up` their widths, it takes characters beyond ASCII to be as wide as can be.
/// The step before `from` goes through the loop too, uncounted, to leave what the next looks at.
WC_RULE struct Run tally_run(struct Source text, U64 from, U64 to, struct Rules rules,
                             bool looks_up, WC_GLOBAL const U8* widths) {
  StepWidths laid_out = WC_NOTHING;
  Marks guessed = 0;
  const bool is_utf8 = rules.encoding == utf8;
  U32 lines = 0;
  U32 words = 0;
  U32 characters = 0;
  Bytes earlier = WC_NOTHING;
  Marks earlier_spaces = 0;
  U32 last = 0;
  const bool is_whole = from >= text.begin && to <= text.end;
  const U32 steps = (U32)((to - from) / step_bytes);
  U64 at = from - step_bytes;
  Bytes next = load_step(text, at);
  for (U32 done = 0; done <= steps; ++done, at += step_bytes) {
    const Bytes raw = next;
    Marks mine = done == 0 ? 0 : ~0U;
    if (is_whole) {
      if (done < steps) next = load_aligned(text.buffer + (at + step_bytes));
    } else {
      next = load_step(text, at + step_bytes);
      mine &= short_of(text.end, at) & ~short_of(text.begin, at);
    }

    const Bytes now = to_planes(raw);
    const Marks high = now.word[7];
    Marks one = ascii_space(now);
    Marks two = 0;
    Marks three = 0;
    Marks beyond_ascii = 0;  // Where such characters end.
    Marks maybe_wide = 0;
    if (high != 0 && is_utf8) {
      const Bytes back = look_back(now, earlier, 1);
      const Bytes back2 = look_back(now, earlier, 2);
      if (rules.words) {
        const Marks no_break = rules.no_break ? ~0U : 0;
        two = no_break & no_break_space_of_two(back, now);
        three = space_of_three(back2, back, now) |
                (no_break & no_break_space_of_three(back2, back, now));
      }
      maybe_wide = continuation(back);
      if (rules.characters | rules.widths)
        beyond_ascii = multibyte_end(look_back(now, earlier, 3), back2, back, now);
    } else if (high != 0) {
      one |= is(now, rules.extra_space);
      beyond_ascii = high;
    }

    lines += ones(mine & is(now, '\n'));
    words += ones(mine & word_ends(one, two, three, earlier_spaces));
    characters += ones(mine & (~high | beyond_ascii));
    if (rules.widths) {
      struct Columns columns = {mine & ascii_printable(now), 0};
      const Marks ends = rules.encoding != plain_ascii ? mine & beyond_ascii : 0;
      if (!looks_up) {
        columns.first |= ends;
        columns.second = ends & maybe_wide;
        guessed |= ends;
      } else if (ends != 0) {
        columns = look_up(columns, ends, raw, last, is_utf8, widths);
      }
      laid_out = lay_out(laid_out, columns.first, columns.second, mine & is(now, '\t'),
                         mine & line_break(now));
    }
    earlier = now;
    earlier_spaces = one | two | three;
    last = raw.word[7];
  }
  const struct Run run = {{lines,
                           words,
                           characters,
                           0,
                           {{laid_out.head.plain, laid_out.head.tabbed},
                            laid_out.broken,
                            laid_out.longest,
                            laid_out.tail},
                           0},
                          guessed != 0};
  return run;
}
