// The kernels for CUDA and OpenCL. Each thread tallies a run of the text, each group joins its
// threads' tallies in order, and a second kernel joins those of the groups.
//
// Needs WC_LOCAL for pointers, `thread_in_group`, `wait_for_group`, and the atomic `raise_to` and
// `count_up`.

/// The memory that a group shares.
struct Group {
  struct Tally tallies[group_threads];
  // For `measure_suspects`.
  U32 suspects[group_threads];
  U32 suspect_count[2];  ///< In each round.
  U32 favourite;  ///< The highest bound within a run, times `group_threads`, plus its thread.
  U32 record;     ///< The longest line that has been measured.
};

/// Joins the tallies of each `team` threads into the first one's place. A team is a power of two.
WC_RULE void join_teams(struct Tally mine, U32 team, WC_LOCAL struct Tally* tallies) {
  const U32 me = thread_in_group();
  tallies[me] = mine;
  for (U32 apart = 1; apart < team; apart *= 2) {
    wait_for_group();
    const U32 left = 2 * apart * me;
    if (left < group_threads) tallies[left] = join(tallies[left], tallies[left + apart]);
  }
  wait_for_group();
}

/// No line that touches this thread's run is wider.
WC_RULE U32 bound_around(WC_LOCAL const struct Tally* tallies) {
  const U32 me = thread_in_group();
  if (me == 0 || me == group_threads - 1) return ~0U;
  const struct LineWidths before = tallies[me - 1].widths;
  const struct LineWidths mine = tallies[me].widths;
  const struct LineWidths after = tallies[me + 1].widths;
  if (!before.broken || !mine.broken || !after.broken) return ~0U;
  return (U32)larger(mine.longest, larger(column_after(mine.head, before.tail),
                                          column_after(after.head, mine.tail)));
}

/// Looking widths up takes three times as long as all else, but few lines can set a record. So this
/// starts from bounds. It measures the run with the highest, and then all that may still beat it,
/// with as many threads for each as there are. The other runs count as a break between empty lines.
WC_RULE struct LineWidths measure_suspects(struct Source text, U64 first, U64 length,
                                           struct Run run, struct Rules rules,
                                           WC_GLOBAL const U8* widths,
                                           WC_LOCAL struct Group* group) {
  const U32 me = thread_in_group();
  struct LineWidths mine = run.tally.widths;
  bool is_bound = run.is_bound;
  rules.words = rules.characters = 0;
  group->tallies[me].widths = mine;
  if (me == 0)
    group->suspect_count[0] = group->suspect_count[1] = group->favourite = group->record = 0;
  wait_for_group();
  const U32 bound = bound_around(group->tallies);
  if (is_bound)
    raise_to(&group->favourite, (U32)mine.longest * group_threads + me);
  else
    raise_to(&group->record, (U32)mine.longest);
  wait_for_group();

  WC_NO_UNROLL
  for (int round = 0; round < 2; ++round) {
    const bool is_suspect =
        is_bound && bound > group->record && (round == 1 || group->favourite % group_threads == me);
    const U32 place = is_suspect ? count_up(&group->suspect_count[round]) : 0;
    if (is_suspect) group->suspects[place] = me;
    wait_for_group();

    const U32 count = group->suspect_count[round];
    U32 team = 1;
    while (count != 0 && 2 * team * count <= group_threads) team *= 2;
    const U64 piece = ((U32)(length / step_bytes) + team - 1) / team * step_bytes;
    const U64 offset = me % team * piece;
    struct Run part = WC_NOTHING;
    if (me / team < count && offset < length) {
      const U64 from = first + group->suspects[me / team] * length + offset;
      const U64 to = from + (piece < length - offset ? piece : length - offset);
      if (from < text.end) part = tally_run(text, from, to, rules, true, widths);
    }
    join_teams(part.tally, team, group->tallies);
    if (is_suspect) {
      mine = group->tallies[place * team].widths;
      is_bound = false;
      raise_to(&group->record, (U32)mine.longest);
    }
    wait_for_group();
  }
  const struct LineWidths just_a_break = {{0, 0}, 1, 0, 0};
  return is_bound ? just_a_break : mine;
}

WC_RULE void tally_group(U64 index, WC_GLOBAL const U8* buffer, struct Share share,
                         struct Rules rules, WC_GLOBAL const U8* widths,
                         WC_GLOBAL const struct Tally* so_far, WC_GLOBAL struct Tally* parts,
                         WC_LOCAL struct Group* group) {
  const struct Source text = {buffer, share.begin, share.end, so_far->window};
  const U64 first = share.begin / step_bytes * step_bytes + index * group_threads * share.run;
  const U64 from = first + thread_in_group() * share.run;
  struct Run mine = WC_NOTHING;
  if (from < share.end) mine = tally_run(text, from, from + share.run, rules, false, widths);
  if (rules.widths)
    mine.tally.widths = measure_suspects(text, first, share.run, mine, rules, widths, group);
  join_teams(mine.tally, group_threads, group->tallies);
  if (thread_in_group() == 0) parts[index] = group->tallies[0];
}

/// For a single group.
WC_RULE void join_parts(WC_GLOBAL const U8* buffer, struct Share share,
                        WC_GLOBAL const struct Tally* parts, WC_GLOBAL struct Tally* so_far,
                        WC_LOCAL struct Tally* tallies) {
  const U64 each = (share.groups + group_threads - 1) / group_threads;
  const U64 first = thread_in_group() * each;
  struct Tally mine = WC_NOTHING;
  for (U64 i = first; i < first + each && i < share.groups; ++i) mine = join(mine, parts[i]);
  join_teams(mine, group_threads, tallies);
  if (thread_in_group() != 0) return;

  mine = tallies[0];
  const struct Source text = {buffer, share.begin, share.end, so_far->window};
  for (U64 back = 8; back > 0; --back)
    mine.window = mine.window << 8 | byte_at(text, share.end - back);
  mine.bytes = share.end - share.begin;
  *so_far = join(*so_far, mine);
}
