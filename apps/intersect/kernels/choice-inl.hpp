// The intersection on one core: the choice among the moves. Part of simd.cpp.

/// Whether the next keys of one list are so far apart in the other that searching pays. The short
/// sample tells sparse keys from one wide gap further on.
template <class Key>
HWY_INLINE bool is_sparse(std::span<const Key> keys, std::span<const Key> dense) {
  constexpr std::size_t ratio = std::max<std::size_t>(lanes<Key>, 4);
  const std::size_t sample = std::min<std::size_t>(keys.size() - 1, 95);
  return dense.size() > sample * ratio && dense[sample * ratio / 6] < keys[sample / 3] &&
         dense[sample * ratio] < keys[sample];
}

inline constexpr std::ptrdiff_t few_keys = 16;

template <class Key, Mode mode>
HWY_NOINLINE void take_most(Walk<Key>& w) {
  Hints hints;
  bool in_runs = false;
  while (w.a != w.a_end && w.b != w.b_end) {
    const std::span a(w.a, w.a_end);
    const std::span b(w.b, w.b_end);
    const auto [shorter, longer] = std::minmax({std::ssize(a), std::ssize(b)});
    if (longer < 2 * few_keys && shorter <= few_keys) return;
    if (shorter <= few_keys) {
      hints.gap = longer;
      take_batch(w, b.size() < a.size(), hints);
    } else if (const bool from_b = is_sparse(b, a); from_b || is_sparse(a, b)) {
      if (hints.leap_rounds > 0) {
        --hints.leap_rounds;
        take_runs(w);
        continue;
      }
      // The searches of a batch need not cross a gap before its first key.
      if (from_b && a[few_keys] < b[0]) w.a = gallop(w.a, w.a_end - 1, b[0], hints.gap);
      if (!from_b && b[few_keys] < a[0]) w.b = gallop(w.b, w.b_end - 1, a[0], hints.gap);
      const bool still = from_b ? is_sparse(b, {w.a, w.a_end}) : is_sparse(a, {w.b, w.b_end});
      if (still) take_batch(w, from_b, hints);
    } else if (in_runs || !take_blocks<Key, mode>(w)) {
      in_runs = w.a != w.a_end && w.b != w.b_end && take_runs(w);
    }
  }
}

/// So few keys are found sooner than a batch is set up.
inline constexpr std::ptrdiff_t lone_keys = 4;

/// It takes a copy, and is out of line, so that the shortest lists keep their walk in registers.
template <class Key, Mode mode>
HWY_NOINLINE std::size_t take_all(Walk<Key> w) {
  if (w.b_end - w.b <= lone_keys) {
    take_rest<Key, mode, Searched::a>(w);
  } else if (w.a_end - w.a <= lone_keys && mode != Mode::mask) {
    take_rest<Key, mode, Searched::b>(w);
  } else {
    take_most<Key, mode>(w);
    take_rest<Key, mode>(w);
  }
  return w.count;
}

template <class Key, Mode mode>
std::size_t intersect_in_mode(std::span<const Key> a, std::span<const Key> b, void* out) {
  if (mode == Mode::mask) std::fill_n(static_cast<std::uint8_t*>(out), b.size(), 0);
  Walk<Key> w{a.data(), a.data() + a.size(),         b.data(), b.data() + b.size(), mode,
              out,      std::min(a.size(), b.size())};
  if (a.size() + b.size() >= 2 * few_keys) return take_all<Key, mode>(w);
  take_rest<Key, mode>(w);
  return w.count;
}

template <class Key>
std::size_t intersect_keys(std::span<const Key> a, std::span<const Key> b, Mode mode, void* out) {
  if (mode == Mode::common) return intersect_in_mode<Key, Mode::common>(a, b, out);
  if (mode == Mode::unique) return intersect_in_mode<Key, Mode::unique>(a, b, out);
  return intersect_in_mode<Key, Mode::mask>(a, b, out);
}
