#include "model/checks.hpp"

// The code under test follows the primitives.
#include "graph/lineup.hpp"

namespace plait::model {
namespace {

/// 1 once it is written, and 2 once it has run.
using Entry = detail::std::atomic<int>;

/// More entries than slots, so that the submitter refills slots which the worker is reading.
struct Line {
  void decide(Entry* entry) {
    require(!std::exchange(decided.at(entry - entries.data()), true), "both sides end a task");
  }

  void close() {
    const auto rest = lineup.close();
    for (std::uint64_t i = 0; i < rest.first; ++i)
      require(taken_back.at(i) || entries.at(i).load(std::memory_order_relaxed) == 2,
              "a task has ended without its effects");
    for (std::uint64_t i = rest.first; i < rest.end; ++i) {
      decide(lineup.at(i));
      taken_back.at(i) = true;
      if (i == rest.first && rest.is_first_running) running_when_taken = lineup.at(i);
    }
    lineup.open(0);
  }

  void submit() {
    lineup.open(0);
    for (Entry& entry : entries) {
      if (!lineup.has_room()) close();
      entry.store(1, std::memory_order_relaxed);
      lineup.push(entry);
    }
    close();
  }

  void work() {
    detail::Stretch own;
    if (lineup.look(own) == 0) return;
    for (Entry* entry = lineup.begin(own, [](std::uint64_t) { return true; }); entry != nullptr;) {
      require(entry == &entries.at(own.first), "the wrong task runs");
      require(entry->load(std::memory_order_relaxed) == 1, "a task runs before it is written");
      entry->store(2, std::memory_order_relaxed);
      Entry* const ran = entry;
      if (!lineup.advance(own, entry)) {
        lost = ran;
        return;
      }
      decide(ran);
    }
  }

  /// The last thread to end checks.
  void leave() {
    if (left.fetch_add(1) == 0) return;
    require(std::ranges::count(decided, false) == 0, "a task is lost");
    require(lost == running_when_taken, "the sides disagree on the running task");
  }

  detail::Lineup<Entry, 2> lineup;
  std::array<Entry, 4> entries;
  std::array<bool, 4> decided{};
  std::array<bool, 4> taken_back{};
  Entry* lost = nullptr;
  Entry* running_when_taken = nullptr;
  detail::std::atomic<int> left;
};

void close_at_any_moment(Line& line) {
  spawn([&line] {
    line.submit();
    line.leave();
  });
  spawn([&line] {
    line.work();
    line.work();
    line.leave();
  });
}

TEST(ModelOfTheLineup, LetsOneSideEndEachTask) {
  EXPECT_EQ(fault_in<Line>({}, close_at_any_moment), "");
}

TEST(ModelOfTheLineup, NeedsItsReleases) {
  EXPECT_NE(fault_in<Line>({.drops_releases = true}, close_at_any_moment), "");
}

}  // namespace
}  // namespace plait::model
