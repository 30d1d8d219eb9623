#include "runtime/express.hpp"

#include <algorithm>

#include "graph/edges.hpp"

namespace plait::detail {
namespace {

// Opening and closing cost about what this many tasks save.
constexpr std::uint64_t least_useful_run = 16;
constexpr std::int64_t least_penalty = 32;
constexpr std::int64_t most_penalty = 16384;

}  // namespace

Express::Express(Executor& executor, const std::uint32_t& submissions)
    : executor_(executor), submissions_(submissions) {
  executor.submit_lock.catch_up = [this] { close(); };
}

bool Express::open() {
  // A trace needs every edge. Holds and gates count as finished while tasks must still wait for
  // them. And in a cluster, the next message would close the lineup at once.
  if (executor_.tracer != nullptr || executor_.open_holds != 0 || executor_.closed_gates != 0 ||
      executor_.pause.is_on() || executor_.cpu.poller() != nullptr) {
    closed_for_ = least_penalty;
    return false;
  }
  executor_.cpu.lineup.open(executor_.progress.submitted());
  executor_.submit_lock.is_behind = true;
  return true;
}

void Express::close() noexcept {
  executor_.submit_lock.is_behind = false;
  const auto rest = executor_.cpu.lineup.close();
  for (std::uint64_t position = rest.first; position < rest.end; ++position) {
    LinedUp& entry = *executor_.cpu.lineup.at(position);
    TaskNode& task = executor_.pool.at(entry.index);
    const auto number = static_cast<std::uint32_t>(submissions_ + 1 - (rest.end - position));
    const bool is_running = position == rest.first && rest.is_first_running;
    write_slot(task, {.type = entry.type, .flags = is_running ? 0U : entry.flags, .number = number},
               entry.closure(), entry.use_count, entry.name_size);
    infer_edges(task, is_running);
  }
  const bool paid_off = rest.ended >= rest.end - rest.first + least_useful_run;
  penalty_ = paid_off ? 0 : std::clamp(2 * penalty_, least_penalty, most_penalty);
  closed_for_ = penalty_;
}

void Express::infer_edges(TaskNode& task, bool is_running) {
  const TaskPool& pool = executor_.pool;
  const std::uint64_t generation = pool.generation_of(task);
  std::size_t most_edges = 0;
  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    AccessOrder& order = task.use(i).node->order;
    if (order.is_full())
      if (TaskNode* join = join_group(executor_, order, order.group_mode(), 0)) queue(*join);
    most_edges += order.most_edges();
  }

  edges_.resize(std::max(edges_.size(), most_edges));
  EdgeWriter edges{edges_.data(), pool.horizon(), {generation, task.index, Phase::issued}};
  for (std::uint32_t i = 0; i < task.use_count; ++i) {
    const auto [node, mode] = task.use(i);
    // A commuter that runs already has not passed the exclusion, so edges keep the others out.
    node->order.add(is_running && mode == Mode::commute ? Mode::update : mode, edges);
  }
  const std::span open(edges_.data(), std::remove_if(edges_.data(), edges.end, [&](TaskRef edge) {
                         return is_running || is_met(pool, edge);
                       }));
  if (open.size() == 1) {
    *task.edges() = open.front();
  } else if (open.size() > 1) {
    TaskNode& join = record(executor_, {.type = &join_type, .behind = open}, 0);
    *task.edges() = join.ref();
    queue(join);
  }
  publish(task, generation, open.empty() ? 0 : 1);
  if (!is_running) queue(task);
}

// The solo worker looks at the inbox by itself, and whoever ends that mode wakes the others.
void Express::queue(TaskNode& task) {
  if (executor_.cpu.inbox.push(&task)) return;
  task.next = nullptr;
  executor_.start(TaskList(&task));
}

}  // namespace plait::detail
