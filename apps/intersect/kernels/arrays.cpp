#include "intersect/kernels/arrays.hpp"

#include <atomic>
#include <memory>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#include "intersect/kernels/device.hpp"
#include "intersect/kernels/path.hpp"

namespace plait::intersect {
namespace {

template <class Key>
std::size_t count_less(std::span<const Key> keys, Key key) {
  return static_cast<std::size_t>(std::ranges::lower_bound(keys, key) - keys.begin());
}

/// A point on the merge path, moved back to where a value starts. Parts between such points are
/// independent in every mode.
template <class Key>
auto cut_between_values(std::span<const Key> a, std::span<const Key> b, std::size_t diagonal) {
  auto cut = Path<Key, std::size_t>::cut_path(a.data(), a.size(), b.data(), b.size(), diagonal,
                                              static_cast<int>(Mode::mask));
  if (cut.a == a.size() && cut.b == b.size()) return cut;
  const Key next =
      cut.b == b.size() || (cut.a < a.size() && a[cut.a] < b[cut.b]) ? a[cut.a] : b[cut.b];
  if (cut.a != 0 && a[cut.a - 1] == next) cut.a = count_less(a, next);
  if (cut.b != 0 && b[cut.b - 1] == next) cut.b = count_less(b, next);
  return cut;
}

/// What the workers of one intersection tell each other, in words that start as zeros.
///
/// They take the parts in order. A part's results go after those of all parts before it, which have
/// ended or are running, so waiting for their counts cannot deadlock, as long as nothing throws
/// between taking a part and publishing its count. Publishing releases whatever the worker has
/// stored past its results, which later parts overwrite.
class Ledger {
 public:
  explicit Ledger(std::span<std::uint64_t> words) : words_(words) {}

  [[nodiscard]] std::size_t parts() const { return words_.size() - 1; }
  std::size_t take_part() {
    return std::atomic_ref(words_.back()).fetch_add(1, std::memory_order_relaxed);
  }
  void publish(std::size_t part, std::size_t count) {
    std::atomic_ref(words_[part]).store(count + 1, std::memory_order_release);
  }

  /// Whether the counts of all parts before this one are in `sum`.
  bool has_summed(std::size_t part) {
    for (; summed_ < part; ++summed_) {
      const auto word = std::atomic_ref(words_[summed_]).load(std::memory_order_acquire);
      if (word == 0) return false;
      sum_ += word - 1;
    }
    return true;
  }
  std::size_t count_before(std::size_t part) {
    while (!has_summed(part)) std::this_thread::yield();
    return sum_;
  }

 private:
  std::span<std::uint64_t> words_;
  std::size_t summed_ = 0;
  std::size_t sum_ = 0;
};

/// Elements of both lists in a part. Its results should fit a core's cache.
constexpr std::size_t least_part = 1 << 16;
constexpr std::size_t most_part = 1 << 18;

/// Results of one worker whose place is not known yet. They wait in its cache, so that the lists
/// and the results cross the memory bus only once, and a slow worker holds up no other.
template <class Out>
class Backlog {
 public:
  /// A part has at most `length` results.
  Backlog(std::span<Out> out, std::size_t length, std::size_t parts)
      : out_(out), length_(length), results_(std::make_unique_for_overwrite<Out[]>(2 * length)) {
    parts_.reserve(parts);
  }

  [[nodiscard]] bool is_empty() const { return parts_.empty(); }
  [[nodiscard]] bool has_room() const { return used_ <= length_; }
  [[nodiscard]] Out* room() const { return &results_[used_]; }
  void add(std::size_t part, std::size_t count) {
    parts_.push_back({part, {room(), count}});
    used_ += count;
  }

  /// Copies out what has a place, or with `waits` everything.
  void deliver(Ledger& ledger, bool waits) {
    for (; delivered_ < parts_.size(); ++delivered_) {
      const auto [part, results] = parts_[delivered_];
      if (!waits && !ledger.has_summed(part)) return;
      std::ranges::copy(results, out_.data() + ledger.count_before(part));
    }
    parts_.clear();
    delivered_ = used_ = 0;
  }

 private:
  std::span<Out> out_;
  std::size_t length_;
  std::unique_ptr<Out[]> results_;
  std::size_t used_ = 0;
  std::vector<std::pair<std::size_t, std::span<const Out>>> parts_;
  std::size_t delivered_ = 0;
};

/// One worker's share.
template <class Key, class Out>
void intersect_parts(std::size_t /*worker*/, Mode mode, std::span<const Key> a,
                     std::span<const Key> b, std::span<Out> out, std::span<std::uint64_t> words,
                     std::uint64_t& total) {
  Ledger ledger(words);
  const std::size_t length = (a.size() + b.size()) / ledger.parts() + 1;
  Backlog<Out> backlog(out, length, ledger.parts());
  for (std::size_t part = 0; (part = ledger.take_part()) < ledger.parts();) {
    const auto from = cut_between_values(a, b, part * length);
    const auto to = cut_between_values(a, b, (part + 1) * length);
    const auto x = a.subspan(from.a, to.a - from.a);
    const auto y = b.subspan(from.b, to.b - from.b);
    // Only the copies of one value can make a part too long for the backlog.
    const bool fits = result_size(mode, x.size(), y.size()) <= length;
    backlog.deliver(ledger, !fits);
    const bool waits =
        mode != Mode::mask && fits && (!backlog.is_empty() || !ledger.has_summed(part));
    Out* const place = waits
                           ? backlog.room()
                           : out.data() + (mode == Mode::mask ? from.b : ledger.count_before(part));
    const std::size_t count = intersect(mode, x, y, place);
    ledger.publish(part, count);
    if (waits) backlog.add(part, count);
    const bool is_last = part + 1 == ledger.parts();
    if (is_last || !backlog.has_room()) backlog.deliver(ledger, true);
    if (is_last) total = ledger.count_before(part + 1);
  }
  backlog.deliver(ledger, true);
}

[[maybe_unused]] constexpr auto enqueue_job = [](auto& context, Mode mode, auto a, auto b, auto out,
                                                 std::uint64_t* count,
                                                 std::span<std::uint64_t> work) {
  enqueue(context,
          DeviceJob<typename decltype(a)::value_type>{mode, a, b, out.data(), count, work});
};

}  // namespace

template <Integer Key>
std::size_t intersect(Mode mode, std::span<const Key> a, std::span<const Key> b, void* out,
                      const Simd& simd) {
  if constexpr (std::is_signed_v<Key>) {
    // Read as unsigned, the negative keys are in order, and so are the others.
    using Bits = std::make_unsigned_t<Key>;
    const std::span<const Bits> x(reinterpret_cast<const Bits*>(a.data()), a.size());
    const std::span<const Bits> y(reinterpret_cast<const Bits*>(b.data()), b.size());
    const std::size_t i = count_less<Key>(a, 0);
    const std::size_t j = count_less<Key>(b, 0);
    const std::size_t count = intersect(mode, x.first(i), y.first(j), out, simd);
    out = static_cast<std::byte*>(out) + (mode == Mode::mask ? j : count * sizeof(Key));
    return count + intersect(mode, x.subspan(i), y.subspan(j), out, simd);
  } else if constexpr (sizeof(Key) == 4) {
    return simd.intersect32(a, b, mode, out);
  } else {
    return simd.intersect64(a, b, mode, out);
  }
}

template <Integer Key, class Out>
void submit_intersection(Runtime& runtime, Place place, Mode mode, const Vector<const Key>& a,
                         const Vector<const Key>& b, const Vector<Out>& out,
                         const Data<std::uint64_t>& count) {
  if ((mode == Mode::mask) != (sizeof(Out) == 1))
    throw Error("a mask needs a vector of bytes, and an intersection one of keys");
  if (out.size() < result_size(mode, a.size(), b.size()))
    throw Error("the vector for the intersection is too short");
  const std::size_t elements = a.size() + b.size();
  if (place.backend == nullptr) {
    const std::size_t workers = runtime.cpu_workers();
    const std::size_t parts =
        elements / std::clamp(elements / (8 * workers), least_part, most_part) + 1;
    const auto ledger = runtime.vector<std::uint64_t>(parts + 1);
    runtime.submit(
        Kernel("clear", [](std::span<std::uint64_t> words) { std::ranges::fill(words, 0); }),
        ledger.write());
    runtime.submit(Kernel("intersect", intersect_parts<Key, Out>), range(std::min(parts, workers)),
                   mode, a.read(), b.read(), out.write(), ledger.update(), count.write());
    return;
  }
#if PLAIT_HAS_CUDA || PLAIT_HAS_OPENCL
  const auto work = runtime.vector<std::uint64_t>(
      place.backend == &cuda::backend() ? cuda_work_size(elements) : opencl_work_size(elements));
  runtime.submit({.on = place},
                 Kernel("intersect", PLAIT_CUDA_IMPL(enqueue_job), PLAIT_OPENCL_IMPL(enqueue_job)),
                 mode, a.read(), b.read(), out.write(), count.write(), work.write());
#else
  throw Error("this build of Plait has no devices");
#endif
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define PLAIT_INSTANTIATE(Key)                                                                  \
  template std::size_t intersect(Mode, std::span<const Key>, std::span<const Key>, void*,       \
                                 const Simd&);                                                  \
  template void submit_intersection<Key>(Runtime&, Place, Mode, const Vector<const Key>&,       \
                                         const Vector<const Key>&, const Vector<Key>&,          \
                                         const Data<std::uint64_t>&);                           \
  template void submit_intersection<Key>(Runtime&, Place, Mode, const Vector<const Key>&,       \
                                         const Vector<const Key>&, const Vector<std::uint8_t>&, \
                                         const Data<std::uint64_t>&)
// NOLINTEND(bugprone-macro-parentheses)
PLAIT_INSTANTIATE(std::int32_t);
PLAIT_INSTANTIATE(std::uint32_t);
PLAIT_INSTANTIATE(std::int64_t);
PLAIT_INSTANTIATE(std::uint64_t);
#undef PLAIT_INSTANTIATE

}  // namespace plait::intersect
