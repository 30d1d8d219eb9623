#pragma once

#include <starpu.h>

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <plait/backend.hpp>

namespace plait::starpu {

inline constexpr unsigned no_context = STARPU_NMAX_SCHED_CTXS;

/// What the program says about a context. A lock guards what it can change.
struct ContextSettings {
  std::string name;
  starpu_sched_policy* policy = nullptr;  ///< Without one, each task has all CPU workers.
  bool is_awake = false;                  ///< And then all of them call the kernel.
  bool runs_parallel_tasks = false;
  unsigned parent = no_context;
  unsigned level = 0;
  void (*on_open)(unsigned id) = nullptr;

  std::vector<int> workers;
  unsigned inheritor = no_context;
  std::optional<int> min_priority;
  std::optional<int> max_priority;
  void* user_data = nullptr;
  void* policy_data = nullptr;
  void (*on_close)(unsigned id, void* argument) = nullptr;
  void* close_argument = nullptr;
};

struct Context : ContextSettings {
  std::atomic<bool> exists{false};
  detail::Crew* crew = nullptr;
  /// The leaders of its teams, which are the contexts without a policy that are nested in it.
  detail::Crew* leaders = nullptr;
  std::atomic<bool> has_teams{false};
  std::atomic<unsigned> kinds{0};     ///< The bits of `where` for its workers.
  std::atomic<bool> is_whole{false};  ///< It is context 0, and has all workers.
  std::atomic<bool> gets_no_more{false};
  std::atomic<std::uint64_t> unfinished{0};  ///< Context 0 does not count its tasks.
};

[[gnu::visibility("hidden")]] extern constinit thread_local unsigned current_context;
[[gnu::visibility("hidden")]] extern Context* contexts;  ///< STARPU_NMAX_SCHED_CTXS of them.

/// Misuse if there is no such context.
Context& context(const char* call, unsigned id);

inline unsigned current_context_or_first() {
  return current_context == no_context ? 0 : current_context;
}
inline bool is_in_whole_first_context() {
  return current_context_or_first() == 0 && contexts->is_whole.load(std::memory_order_relaxed);
}

std::vector<int> workers_of(const Context& context);

/// The team of that context which this worker leads, else the context itself.
unsigned team_led_by(int worker, unsigned id);

/// A run counts itself in. It gives the result to `note_entered` once the core has it, and to
/// `leave` before the core counts it as finished.
Context* join(Context& context);
void note_entered(const Context* context);
void leave(Context* context);

/// The runs of all contexts but 0, so far.
[[gnu::visibility("hidden")]] extern std::atomic<std::uint64_t> entered_elsewhere;
[[gnu::visibility("hidden")]] extern std::atomic<std::uint64_t> left_elsewhere;

std::vector<unsigned> with_nested(unsigned id);

/// Gives all workers to the contexts that have none on the CPU, so that their tasks can end.
void staff_empty_contexts();

}  // namespace plait::starpu
