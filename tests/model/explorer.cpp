// A depth-first search. Each run repeats the choices of the last up to its deepest open one, and
// stops at a state that an earlier run has reached. A thread's own state follows from the values
// that it has seen, so their hash stands for it.
#include "model/explorer.hpp"

#include <ucontext.h>

#include <sstream>
#include <unordered_set>
#include <utility>

#include "model/memory.hpp"

namespace plait::model {
namespace {

struct Thread {
  std::function<void()> body;
  ucontext_t context{};
  std::array<char, 1 << 16> stack{};
  View view;
  Value seen = 0;
  Value ticks = 0;
  bool has_ended = false;
  Location awaited = 0;
  const std::function<bool(Value)>* fits = nullptr;
};

struct Choice {
  std::size_t taken;
  std::size_t count;
};

struct Event {
  std::size_t thread;
  const char* what;
  Location location;
  Value value;
};

class Search {
 public:
  Verdict run(const Rules& given, const std::function<void()>& set_up) {
    rules = given;
    fault_.clear();
    writers_ = {};
    while (!search_all(set_up)) {
    }
    return {reached_.size(), fault_};
  }

  /// A load needs no step if only its own thread ever stores there. That is learnt on the way.
  [[nodiscard]] bool has_other_writers(Location location) const {
    return location >= objects_ || (writers_[location] & ~(1U << current_)) != 0;
  }

  void note_writer(Location location) {
    if (location >= objects_) return;
    const unsigned before = std::exchange(writers_[location], writers_[location] | 1U << current_);
    has_learnt_ = has_learnt_ || before != writers_[location];
  }

  void spawn(std::function<void()> body) {
    Thread& thread = threads_.at(count_++);
    thread.body = std::move(body);
    thread.view = {};
    thread.seen = count_;
    thread.ticks = 0;
    thread.has_ended = false;
    thread.fits = nullptr;
    getcontext(&thread.context);
    thread.context.uc_stack = {thread.stack.data(), 0, thread.stack.size()};
    makecontext(&thread.context, enter, 0);
  }

  [[nodiscard]] std::size_t current() const { return current_; }
  Thread& self() { return threads_[current_]; }

  std::size_t choose(std::size_t count) {
    if (count == 1) return 0;
    if (depth_ == choices_.size()) choices_.push_back({0, count});
    return choices_[depth_++].taken;
  }

  /// Lets any thread take the next step, and returns when that is this one.
  Thread& step() {
    if (started_ < count_) {
      // First each runs up to its first step.
      switch_to(started_++);
      return self();
    }
    std::array<std::size_t, most_threads> ready{};
    std::size_t count = 0;
    for (std::size_t k = 0; k < count_; ++k)
      if (const std::size_t index = (current_ + k) % count_; can_run(threads_[index]))
        ready[count++] = index;
    if (count == 0) stop(has_ended() ? nullptr : "every thread is blocked");
    if (depth_ == choices_.size() && !reached_.insert(state()).second) stop(nullptr);

    const bool is_free = ready[0] != current_ || events_.empty();
    const std::size_t taken = choose(is_free || preemptions_ < rules.preemptions ? count : 1);
    if (taken != 0 && !is_free) ++preemptions_;
    switch_to(ready[taken]);
    return self();
  }

  Thread& step_when(Location location, const std::function<bool(Value)>& fits) {
    self().awaited = location;
    self().fits = &fits;
    step().fits = nullptr;
    return self();
  }

  Value note(const char* what, Location location, Value value) {
    self().seen = mix(self().seen, value);
    events_.push_back({current_, what, location, value});
    return value;
  }

  [[noreturn]] void stop(const char* fault) {
    if (fault != nullptr) fault_ = describe(fault);
    setcontext(&outside_);
    std::abort();
  }

  Rules rules;
  Memory memory;
  std::vector<std::pair<const void*, Location>> plain;

 private:
  static constexpr std::size_t most_threads = 4;

  static void enter();

  /// Returns false if it has to start again.
  bool search_all(const std::function<void()>& set_up) {
    reached_.clear();
    choices_.clear();
    has_learnt_ = false;
    do {
      run_once(set_up);
      while (!choices_.empty() && ++choices_.back().taken == choices_.back().count)
        choices_.pop_back();
    } while (!choices_.empty() && fault_.empty() && !has_learnt_);
    return !has_learnt_ || !fault_.empty();
  }

  void run_once(const std::function<void()>& set_up) {
    memory.clear();
    plain.clear();
    events_.clear();
    count_ = depth_ = current_ = 0;
    preemptions_ = 0;
    set_up();
    objects_ = memory.size();
    started_ = 1;
    swapcontext(&outside_, &threads_[0].context);
  }

  void switch_to(std::size_t next) {
    if (const std::size_t last = std::exchange(current_, next); last != next)
      swapcontext(&threads_[last].context, &threads_[next].context);
  }

  [[nodiscard]] bool can_run(const Thread& thread) const {
    return !thread.has_ended &&
           (thread.fits == nullptr || (*thread.fits)(memory.latest(thread.awaited)));
  }

  [[nodiscard]] bool has_ended() const {
    return std::all_of(threads_.begin(), threads_.begin() + count_,
                       [](const Thread& thread) { return thread.has_ended; });
  }

  [[nodiscard]] Value state() const {
    Value hash = memory.hash();
    for (std::size_t k = 0; k < count_; ++k)
      hash = mix(mix(hash, threads_[k].seen), threads_[k].has_ended ? 0 : threads_[k].view.hash());
    const bool is_bounded = rules.preemptions != Rules().preemptions;
    return is_bounded ? mix(mix(hash, current_), preemptions_) : hash;
  }

  [[nodiscard]] std::string describe(const char* fault) const {
    std::ostringstream text;
    text << fault << " after these steps:";
    for (const Event& event : events_)
      text << "\n  thread " << event.thread << ' ' << event.what << " @" << event.location << ' '
           << event.value;
    return text.str();
  }

  std::array<Thread, most_threads> threads_;
  std::size_t count_ = 0;
  std::size_t started_ = 0;
  std::size_t current_ = 0;
  ucontext_t outside_{};
  std::vector<Choice> choices_;
  std::size_t depth_ = 0;
  int preemptions_ = 0;
  std::unordered_set<Value> reached_;
  std::vector<Event> events_;
  std::string fault_;
  Location objects_ = 0;  ///< Those made by `set_up`, whose numbers are the same in each run.
  std::array<unsigned, most_locations> writers_{};
  bool has_learnt_ = false;
};

Search search;

void Search::enter() {
  Thread& self = search.self();
  self.body();
  self.has_ended = true;
  search.step();
}

std::memory_order planted(std::memory_order order) {
  const bool only_orders = order == std::memory_order_release || order == std::memory_order_acq_rel;
  return search.rules.drops_releases && only_orders ? std::memory_order_acquire : order;
}

}  // namespace

Verdict explore(const Rules& rules, const std::function<void()>& set_up) {
  return search.run(rules, set_up);
}

void spawn(std::function<void()> thread) { search.spawn(std::move(thread)); }
void succeed() { search.stop(nullptr); }

void require(bool holds, const char* otherwise) {
  if (!holds) search.stop(otherwise);
}

int thread_number() { return static_cast<int>(search.current()); }
Value tick() { return ++search.self().ticks; }

Location create(Value initial) { return search.memory.create(initial); }

Location locate(const void* address) {
  for (const auto& [known, location] : search.plain)
    if (known == address) return location;
  return search.plain.emplace_back(address, create(0)).second;
}

Value load(Location location, std::memory_order order) {
  View& view = (search.has_other_writers(location) ? search.step() : search.self()).view;
  const std::size_t age = search.choose(search.memory.visible(view, location, order));
  return search.note("loads", location, search.memory.read(view, location, age, order));
}

void store(Location location, Value value, std::memory_order order) {
  search.note_writer(location);
  search.memory.write(search.step().view, location, value, planted(order), false);
  search.note("stores", location, value);
}

Value update(Location location, const std::function<std::optional<Value>(Value)>& change,
             std::memory_order order) {
  search.note_writer(location);
  View& view = search.step().view;
  const Value old = search.memory.read(view, location, 0, order);
  if (const auto value = change(old))
    search.memory.write(view, location, *value, planted(order), true);
  return search.note("updates", location, old);
}

void fence() {
  if (search.rules.drops_fences) return;
  search.memory.fence(search.step().view);
  search.note("fences", 0, 0);
}

void await(Location location, const std::function<bool(Value)>& fits) {
  search.step_when(location, fits);
  search.note("wakes", location, 0);
}

// A free mutex holds what its holders have seen, which stands for the memory that it guards.
void lock(Location mutex) {
  View& view = search.step_when(mutex, [](Value value) { return value != 1; }).view;
  search.note("locks", mutex, search.memory.read(view, mutex, 0, std::memory_order_acquire));
  search.memory.write(view, mutex, 1, std::memory_order_relaxed, true);
}

// Others can only gain by it, so nothing is lost if it follows the last step at once.
void unlock(Location mutex) {
  Thread& self = search.self();
  search.memory.write(self.view, mutex, self.seen | 2, std::memory_order_release, false);
  search.note("unlocks", mutex, 0);
}

}  // namespace plait::model
