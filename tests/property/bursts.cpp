// Running tasks, in the model and on the runtime.

#include <atomic>
#include <stdexcept>
#include <string>

#include "property/names.hpp"
#include "property/program.hpp"
#include "property/trace.hpp"
#include "support/own_kernels.hpp"

namespace plait::test {

void Program::run_in_model(const Planned& planned, bool succeeds) {
  const Job& job = planned.job;
  for (const auto [piece, mode] : planned.uses) {
    trace(planned.over_range ? "range" : "task", planned.index, name_of(job.impls), "on",
          name_of(planned.on), succeeds ? "does" : "fails to", name_of(mode), *piece);
    piece->family->note(*piece, mode, succeeds);
  }
  if (!succeeds || job.impls == Impls::none) return;
  if (planned.has_hooks)
    for (Word& calls : expected_hook_calls_) ++calls;

  Operation operation{.recipe = job.recipe};
  operation.recipe.idle_rounds = 0;
  if (job.recipe.receipt != nullptr) operation.recipe.receipt = &records_[planned.index].receipt;
  for (std::size_t k = 0; k < planned.after.size(); ++k)
    if (job.recipe.witnesses.at(k) != nullptr)
      operation.recipe.witnesses.at(k) = &records_[planned.after[k]].receipt;
  std::array<Values, max_operands> scratch;
  for (const auto [piece, mode] : planned.uses) {
    MatrixView<Word> view = piece->model;
    if (mode == Mode::scratch) {
      Values& memory = scratch.at(operation.count);
      memory.resize(view.rows * view.cols);
      view = {memory.data(), view.rows, view.cols};
    }
    operation.add(view, mode);
  }
  operation();
}

Task Program::submit(const Planned& planned, const std::function<Task(std::size_t)>& task_at) {
  Job job = planned.job;
  const std::string name = job.throws ? name_of(planned.index) : "";
  TaskOptions options{
      .name = name, .priority = planned.priority, .on = planned.on, .at = planned.at};
  for (const std::size_t earlier : planned.after) options.after.push_back(task_at(earlier));
  if (planned.group != nullptr) options.group = *planned.group;
  if (planned.has_hooks) {
    const auto count_if = [receipt = job.recipe.receipt](bool has_run, Word& calls) {
      if (receipt == nullptr || (*receipt != 0) == has_run) ++std::atomic_ref(calls);
    };
    options.prologue = [count_if, calls = hook_calls_, throws = planned.prologue_throws] {
      count_if(false, calls[0]);
      if (throws) throw std::runtime_error("told to throw");
    };
    options.epilogue = [count_if, calls = hook_calls_] { count_if(true, calls[1]); };
    if (planned.prologue_throws) job.throws = false;
  }

  if (planned.over_range) {
    const auto [piece, mode] = planned.uses[0];
    return submit_over_range(*testbed_, options, job, range(piece->model.rows, piece->model.cols),
                             std::get<Matrix<Word>>(piece->data), mode);
  }
  std::vector<Operand> operands;
  operands.reserve(planned.uses.size());
  for (const auto [piece, mode] : planned.uses) operands.push_back({piece->data, mode});
  return testbed_->submit(options, job, operands);
}

// The model runs the whole burst first, so that submission is quick enough to build a backlog.
void Program::burst(std::size_t count) {
  const Mood mood = choose_mood(count);
  std::vector<Planned> tasks;
  while (tasks.size() < count && records_.size() < style_.tasks) tasks.push_back(plan(mood));
  const auto task_at = [this](std::size_t index) { return records_[index].task; };
  for (const Planned& planned : tasks) {
    Record& record = records_[planned.index];
    record.task = submit(planned, task_at);
    if (runs_here(record.task)) continue;
    record.receipt = 0;
    for (std::size_t k = 0; k < 2; ++k) expected_hook_calls_.at(k) -= record.hook_calls.at(k);
  }
}

}  // namespace plait::test
