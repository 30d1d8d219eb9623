// The least time in which the workers could get through the recorded work, if tasks could be split
// and needed no order.
#include "models/bound.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "base/state.hpp"
#include "models/observe.hpp"

namespace plait::starpu {
namespace {

constexpr int type_count = STARPU_OPENCL_WORKER + 1;

/// The tasks of one codelet and footprint.
struct Work {
  double count = 0;
  std::array<double, type_count> predicted{NAN, NAN, NAN};
  std::array<double, type_count> measured{};
  std::array<double, type_count> runs{};

  /// Of one task, in milliseconds. NaN if unknown, and then this type of worker gets none of them.
  [[nodiscard]] double time(int type) const {
    return (runs[type] > 0 ? measured[type] / runs[type] : predicted[type]) / 1e3;
  }
  [[nodiscard]] bool is_on(int type) const { return !std::isnan(time(type)); }
};

struct Users {
  std::size_t writer = 0;
  std::vector<std::size_t> readers;
};

struct Record {
  std::vector<Work> work;
  std::map<std::pair<const void*, std::uint32_t>, std::size_t> index;
  std::array<int, type_count> workers{};

  bool has_graph = false;
  std::size_t tasks = 0;
  std::map<starpu_data_handle_t, Users> users;
  std::string graph;
};

std::mutex record_mutex;
std::atomic<bool> is_recording{false};
std::uint64_t first_number = 1;  ///< That of `work[0]`. Tasks of an earlier record have less.
Record record;

void add_to_graph(starpu_task& task) {
  const std::size_t id = ++record.tasks;
  const char* given = starpu_task_get_name(&task);
  std::string name = given != nullptr ? given : "";
  std::erase_if(name, [](char c) { return c == '"' || c == '\\'; });
  record.graph += "t" + std::to_string(id) + " [label=\"" + name + "\"];\n";
  const auto follow = [&](std::size_t earlier) {
    if (earlier != 0 && earlier != id)
      record.graph += "t" + std::to_string(earlier) + " -> t" + std::to_string(id) + ";\n";
  };
  for (unsigned i = 0; i < STARPU_TASK_GET_NBUFFERS(&task); ++i) {
    const int mode = STARPU_TASK_GET_MODE(&task, i);
    if ((mode & (STARPU_RW | STARPU_REDUX)) == 0) continue;
    Users& users = record.users[STARPU_TASK_GET_HANDLE(&task, i)];
    follow(users.writer);
    if ((mode & STARPU_W) == 0) {
      users.readers.push_back(id);
      continue;
    }
    for (const std::size_t reader : users.readers) follow(reader);
    users = {id, {}};
  }
}

/// The greatest value of a concave function between 0 and `end`.
template <class Function>
double peak(double end, Function function) {
  double start = 0;
  for (int step = 0; step < 50; ++step) {
    const double third = (end - start) / 3;
    if (function(start + third) < function(end - third))
      start += third;
    else
      end -= third;
  }
  return function(start);
}

// By duality. Give the types of worker weights that add up to 1, and charge each task to the type
// where its weighted time is least: every such sum is a bound, and the greatest is the optimum.
double solve() {
  const auto charge = [](const std::array<double, type_count>& weights) {
    double sum = 0;
    for (const Work& work : record.work) {
      double least = NAN;
      for (int type = 0; type < type_count; ++type)
        least = std::fmin(least, weights[type] * work.time(type) / record.workers[type]);
      if (!std::isnan(least)) sum += work.count * least;
    }
    return sum;
  };
  return peak(1, [&](double first) {
    return peak(1 - first, [&](double second) {
      return charge({first, second, 1 - first - second});
    });
  });
}

/// Calls `visit(i, type)` for each variable of the linear program: so many of work i on that type.
template <class Visit>
void for_each_share(Visit visit) {
  for (std::size_t i = 0; i < record.work.size(); ++i)
    for (int type = 0; type < type_count; ++type)
      if (record.work[i].is_on(type)) visit(i, type);
}

template <class Visit>
void for_each_timed_work(Visit visit) {
  std::size_t next = 0;
  for_each_share([&](std::size_t i, int /*type*/) {
    if (i >= next) visit(i);
    next = i + 1;
  });
}

}  // namespace

std::uint64_t bound_submitted(starpu_task& task) {
  if (!is_recording || task.cl == nullptr) return 0;
  starpu_perfmodel* model = task.cl->model;
  const std::pair key(task.cl, starpu_task_footprint(model, &task, nullptr, 0));
  Work fresh;
  for (int type = 0; type < type_count && model != nullptr && model->type == STARPU_HISTORY_BASED;
       ++type) {
    const int worker = starpu_worker_get_by_type(static_cast<starpu_worker_archtype>(type), 0);
    if (worker >= 0)
      fresh.predicted[type] = starpu_task_worker_expected_length(&task, worker, 0, 0);
  }

  const std::lock_guard lock(record_mutex);
  const auto [found, is_new] = record.index.try_emplace(key, record.work.size());
  if (is_new) record.work.push_back(fresh);
  ++record.work[found->second].count;
  if (record.has_graph) add_to_graph(task);
  return first_number + found->second;
}

void bound_ran(std::uint64_t number, starpu_worker_archtype type, double microseconds) {
  const std::lock_guard lock(record_mutex);
  if (number < first_number) return;
  Work& work = record.work[number - first_number];
  work.measured[type] += microseconds;
  ++work.runs[type];
}

}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_bound_start(int deps, int /*prio*/) {
  const std::lock_guard lock(record_mutex);
  first_number += record.work.size();
  record = {};
  record.has_graph = deps != 0;
  for (const WorkerInfo& each : state(__func__).workers) ++record.workers[each.type];
  if (!is_recording.exchange(true)) ++watchers;
}

void starpu_bound_stop() {
  if (is_recording.exchange(false)) --watchers;
}

void starpu_bound_compute(double* res, double* integer_res, int integer) {
  const std::lock_guard lock(record_mutex);
  *res = solve();
  if (integer != 0 && integer_res != nullptr) *integer_res = *res;
}

void starpu_bound_print(FILE* output, int /*integer*/) {
  const std::lock_guard lock(record_mutex);
  fprintf(output, "No schedule takes less than %f ms\n", solve());
}

void starpu_bound_print_lp(FILE* output) {
  const std::lock_guard lock(record_mutex);
  fprintf(output,
          "/* Milliseconds. n<i>_<t> of the tasks of kind i run on workers of type t. */\nmin: "
          "tmax;\n");
  for (int type = 0; type < type_count; ++type) {
    if (record.workers[type] == 0) continue;
    fprintf(output, "w%d: -%d tmax", type, record.workers[type]);
    for_each_share([&](std::size_t i, int on) {
      if (on == type) fprintf(output, " +%g n%zu_%d", record.work[i].time(type), i, type);
    });
    fprintf(output, " <= 0;\n");
  }
  for_each_timed_work([&](std::size_t i) {
    fprintf(output, "k%zu:", i);
    for (int type = 0; type < type_count; ++type)
      if (record.work[i].is_on(type)) fprintf(output, " +n%zu_%d", i, type);
    fprintf(output, " = %.0f;\n", record.work[i].count);
  });
}

void starpu_bound_print_mps(FILE* output) {
  const std::lock_guard lock(record_mutex);
  fprintf(output, "NAME bound\nROWS\n N time\n");
  for (int type = 0; type < type_count; ++type) fprintf(output, " L w%d\n", type);
  for_each_timed_work([&](std::size_t i) { fprintf(output, " E k%zu\n", i); });
  fprintf(output, "COLUMNS\n tmax time 1\n");
  for (int type = 0; type < type_count; ++type)
    fprintf(output, " tmax w%d %d\n", type, -record.workers[type]);
  for_each_share([&](std::size_t i, int type) {
    fprintf(output, " n%zu_%d w%d %g k%zu 1\n", i, type, type, record.work[i].time(type), i);
  });
  fprintf(output, "RHS\n");
  for_each_timed_work(
      [&](std::size_t i) { fprintf(output, " counts k%zu %.0f\n", i, record.work[i].count); });
  fprintf(output, "ENDATA\n");
}

void starpu_bound_print_dot(FILE* output) {
  const std::lock_guard lock(record_mutex);
  if (!record.has_graph) return warn(__func__, "starpu_bound_start was not asked for dependencies");
  fprintf(output, "strict digraph tasks {\n%s}\n", record.graph.c_str());
}
