// The state of an intersection on one core, and its plainest moves. Part of simd.cpp.
//
// Each move takes all copies of a value from both lists, or at least from the list that ends its
// matches, so no move needs to know what came before. The next stretch of the two lists decides
// which move is made: blocks of both where they are about as dense, else searches in the denser.

template <class Key>
struct Walk {
  const Key* a;
  const Key* a_end;
  const Key* b;
  const Key* b_end;
  Mode mode;
  void* out;
  std::size_t room;  ///< For so many keys.
  const Key* b_begin = b;
  std::size_t count = 0;

  [[nodiscard]] Key* next_key() const { return static_cast<Key*>(out) + count; }
  [[nodiscard]] std::uint8_t* flag_of(const Key* in_b) const {
    return static_cast<std::uint8_t*>(out) + (in_b - b_begin);
  }
};

/// Adds the result for a value that A has `in_a` times, and B `in_b` times from `b` on.
template <class Key>
HWY_INLINE void put_run(Walk<Key>& w, Key key, std::size_t in_a, const Key* b, std::size_t in_b) {
  std::size_t found = std::min(std::min(in_a, in_b), w.mode == Mode::common ? in_b : 1);
  if (w.mode == Mode::mask) {
    if (found != 0) std::memset(w.flag_of(b), 1, found = in_b);
  } else if (w.count + found + lanes<Key> <= w.room) {
    std::size_t at = 0;
    do {
      prefetch(w.next_key() + at, 1024);
      hn::StoreU(hn::Set(Tag<Key>(), key), Tag<Key>(), w.next_key() + at);
    } while ((at += lanes<Key>) < found);
  } else {
    for (std::size_t at = 0; at < found; ++at) w.next_key()[at] = key;
  }
  w.count += found;
}

/// Takes keys while the lists are the same. Returns whether there were any.
template <class Key>
HWY_INLINE bool take_equal(Walk<Key>& w) {
  const Tag<Key> tag;
  const Key* const start = w.b;
  const auto take = [&](std::ptrdiff_t keys) {
    w.count += keys;
    w.a += keys;
    w.b += keys;
  };
  while (w.a_end - w.a > lanes<Key> && w.b_end - w.b > lanes<Key>) {
    prefetch(w.a, prefetch_lead);
    prefetch(w.b, prefetch_lead);
    const auto b = hn::LoadU(tag, w.b);
    auto same = hn::Eq(hn::LoadU(tag, w.a), b);
    // Only for `common` can a run be cut, since its copies pair off.
    if (w.mode != Mode::common)
      same = hn::And(same, hn::Lt(b, hn::Min(hn::LoadU(tag, w.a + 1), hn::LoadU(tag, w.b + 1))));
    if (w.mode != Mode::mask) {
      prefetch(w.next_key(), 1024);
      hn::StoreU(b, tag, w.next_key());
    }
    if (!hn::AllTrue(tag, same)) {
      take(hn::FindFirstTrue(tag, hn::Not(same)));
      break;
    }
    take(lanes<Key>);
  }
  if (w.mode == Mode::mask && w.b != start) std::memset(w.flag_of(start), 1, w.b - start);
  return w.b != start;
}

/// Takes one value after another that either list can match, with all its copies, while that
/// passes many keys. Returns whether it still does.
template <class Key>
HWY_NOINLINE bool take_runs(Walk<Key>& walk) {
  Walk<Key> w = walk;  // No store can alias this one.
  // A move costs about as much as blocks do for this many keys.
  constexpr std::ptrdiff_t price = lanes<Key> + 6;
  std::ptrdiff_t gain = 3 * price;
  for (int i = 0; i < 24 && gain > 0 && w.a != w.a_end && w.b != w.b_end; ++i) {
    const Key key = std::max(*w.a, *w.b);
    const Key* a = w.a;
    const Key* b = w.b;
    if (*a != key) {
      w.a = advance<true>(a, w.a_end, key);
    } else if (*b != key) {
      w.b = advance<true>(b, w.b_end, key);
    } else if (a + 1 == w.a_end || a[1] == key || !take_equal(w)) {
      w.a = end_of_run<true>(a, w.a_end, key);
      w.b = end_of_run<true>(b, w.b_end, key);
      put_run(w, key, w.a - a, b, w.b - b);
    }
    gain = std::min(gain + (w.a - a) + (w.b - b) - price, 5 * price);
  }
  walk = w;
  return gain > 0;
}

/// Which list is searched for the keys of the other.
enum class Searched { neither, a, b };

/// Merges without vectors until a list ends. Each search covers all that was left of its list at
/// the start, so it need not wait for the one before, and takes the same branches.
template <class Key, Mode mode, Searched searched = Searched::neither>
HWY_INLINE void take_rest(Walk<Key>& w) {
  auto [a, b, count] = std::tuple(w.a, w.b, w.count);
  while (a != w.a_end && b != w.b_end) {
    if (searched == Searched::a) a = std::max(a, gallop(w.a, w.a_end - 1, *b, w.a_end - w.a));
    if (searched == Searched::b) b = std::max(b, gallop(w.b, w.b_end - 1, *a, w.b_end - w.b));
    const Key x = *a;
    const Key y = *b;
    const bool hit = (x == y) & (mode != Mode::unique || b == w.b || b[-1] != y);
    if (mode == Mode::mask)
      *w.flag_of(b) = hit;
    else
      static_cast<Key*>(w.out)[count] = y;
    count += hit;
    a += mode == Mode::mask ? x < y : x <= y;
    b += y <= x;
  }
  w.count = count;
}
