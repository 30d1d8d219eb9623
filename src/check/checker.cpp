#include "check/checker.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <ctime>
#include <map>
#include <mutex>
#include <optional>
#include <string_view>
#include <thread>
#include <tuple>

#include <plait/error.hpp>

#include "base/fingerprint.hpp"
#include "base/mixing.hpp"
#include "check/inquiry.hpp"
#include "check/words.hpp"
#include "graph/unfinished.hpp"

namespace plait::detail {
namespace {

// Of one line's tasks, so many are rehearsed. The n-th after those has a chance of `later` in n.
constexpr std::uint64_t rehearsed_first = 1000;
constexpr std::uint64_t rehearsed_later = 100;
// A copy can meet a lock that another thread had at that moment.
constexpr int copies_to_try = 3;
// The verdicts that name no mistake. An empty one counts as cut short.
constexpr std::string_view acquitted = "acquitted";
constexpr std::string_view out_of_time = "out of time";

/// Counts the tasks of one line and kernel, over all runtimes of the process.
std::atomic<std::uint64_t>& count_for(Origin origin, const void* kind) {
  using Key = std::tuple<const void*, std::uint32_t, const void*>;
  static std::mutex mutex;
  static auto& counts = *new std::map<Key, std::atomic<std::uint64_t>>;
  const std::lock_guard lock(mutex);
  return counts[{origin.file, origin.line, kind}];
}

struct ReadAccess {
  std::size_t index;
  Spans memory;
  std::optional<std::uint64_t> hash;
};

std::vector<ReadAccess> hash_reads(const CheckedCall& call, bool all) {
  std::vector<ReadAccess> reads;
  if (call.is_opaque) return reads;
  for (std::size_t i = 0; i < call.operands.size(); ++i) {
    const auto& [handle, memory, mode, padding] = call.operands[i];
    if (mode == Mode::read && !memory->layout->is_lively &&
        (all || memory->bytes() <= always_hashed))
      reads.push_back({i, memory_of(*memory), 0});
  }
  if (reads.empty()) return reads;
  // The task may have the same bytes through another access.
  std::vector<Spans::Run> changed;
  for (const auto& operand : call.operands)
    if (changes_value(operand.mode)) list_memory(*operand.memory, changed, changed);
  const Spans results(std::move(changed));
  for (ReadAccess& read : reads) {
    read.memory = read.memory - results;
    read.hash = fingerprint(read.memory);
  }
  return reads;
}

/// ThreadSanitizer would see a race with threads that the copy does not have.
[[gnu::noinline]] PLAIT_UNSEEN void begin_rehearsal() { is_rehearsing = true; }

Duration thread_time() { return cpu_time(CLOCK_THREAD_CPUTIME_ID); }

}  // namespace

std::optional<std::uint64_t> fingerprint(const Spans& memory) {
  Fingerprint sum;
  for (const auto [at, end] : memory) sum.add(at, end - at);
  return sum.finish();
}

// The sandbox refuses this call.
void end_rehearsal() { std::this_thread::yield(); }

Checker::~Checker() {
  const auto say = [&](std::uint64_t count, const char* what) {
    if (count != 0)
      std::fprintf(stderr, "plait: PLAIT_CHECK: %" PRIu64 " of %" PRIu64 " tasks %s\n", count,
                   calls_.load(), what);
  };
  say(passed_over_, "were only partly checked; PLAIT_CHECK=2 checks all in full");
  say(cut_short_,
      "were followed only up to a system call, a wait, or memory that a child process lacks");
  say(failed_, "could not be rehearsed; that needs Linux 5.12, seccomp, /proc and a child process");
  say(unhashed_, "had their read accesses unchecked, since the system refuses process_vm_readv");
}

std::string Checker::rehearse(const CheckedCall& call, Sandbox& sandbox) const {
  begin_rehearsal();
  std::vector<const Node*> lent;
  for_each_unfinished(pool_, [&](const TaskNode& task) {
    if ((glimpse(task.flags) & held) != 0 && task.use_count != 0 && !first_obstacle(pool_, task))
      lent.push_back(task.use(0).node);
    return true;
  });
  const std::vector<const Node*> roots(roots_.begin(), roots_.end());
  const Territory territory(call, roots, lent);
  Stage stage(sandbox, territory, call.kernel);

  // A trial pays for a copy of each page that it writes.
  const Duration allowance = 16 * sandbox.await_real_run() + std::chrono::milliseconds(100);
  Finding finding;
  stage.open(allowance, [&] { finding = inquire(stage, territory); });
  if (finding.mistake) return territory.describe(*finding.mistake, finding.address);
  return std::string(finding.ran_out_of_time ? out_of_time : finding.is_cut_short ? "" : acquitted);
}

bool Checker::samples(std::uint64_t nth) const {
  return rehearses_all_ || nth <= rehearsed_first || stir(0, nth) % nth < rehearsed_later;
}

bool Checker::chooses(Origin origin, const void* kind) {
  ++calls_;
  const bool is_chosen = samples(++count_for(origin, kind));
  if (!is_chosen) ++passed_over_;
  return is_chosen;
}

void Checker::run(const CheckedCall& call) {
  const bool is_chosen = chooses(call.origin, call.kind);
  const std::vector<ReadAccess> reads = hash_reads(call, is_chosen);
  if (std::ranges::any_of(reads, [](const ReadAccess& read) { return !read.hash; })) ++unhashed_;

  std::optional<Snapshot> snapshot;
  for (int i = 0; is_chosen && i < copies_to_try && !(snapshot && *snapshot); ++i)
    snapshot.emplace(submit_lock_, [&](Sandbox& sandbox) { return rehearse(call, sandbox); });
  if (snapshot && !*snapshot) ++failed_;

  const Duration start = is_chosen ? thread_time() : Duration();
  const auto judge = [&] {
    if (snapshot && *snapshot) weigh(call, snapshot->finish(thread_time() - start));
    for (const ReadAccess& read : reads) {
      if (fingerprint(read.memory) == read.hash) continue;
      const std::lock_guard lock(submit_lock_);
      throw Error(describe_mistake(Mistake::writes_read_access, *call.operands[read.index].handle,
                                   read.index, Mode::read) +
                  ", unless another thread wrote there while it ran");
    }
  };
  try {
    call.kernel();
  } catch (...) {
    // The mistake may be why it has thrown.
    judge();
    throw;
  }
  judge();
}

void Checker::weigh(const CheckedCall& call, const std::string& verdict) {
  if (verdict == acquitted) return;
  if (!verdict.empty() && verdict != out_of_time) throw Error(verdict);
  ++cut_short_;
  if (verdict.empty()) return;
  // It waits for another thread, most likely, and so will the line's next tasks.
  std::atomic<std::uint64_t>& count = count_for(call.origin, call.kind);
  count += std::min<std::uint64_t>(count, 1 << 30) + rehearsed_first / 4;
}

std::vector<CheckedCall::Operand> operands_of(const TaskNode& task, void* const* views) {
  std::vector<CheckedCall::Operand> operands;
  operands.reserve(task.use_count);
  for (std::uint32_t i = 0; i < task.use_count; ++i)
    operands.push_back({task.use(i).node, static_cast<const Node*>(views[i]), task.use(i).mode});
  return operands;
}

}  // namespace plait::detail
