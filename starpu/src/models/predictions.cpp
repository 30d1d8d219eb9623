// What a model expects of a task.
#include <atomic>
#include <cmath>
#include <optional>

#include "base/misuse.hpp"
#include "data/access.hpp"
#include "models/archs.hpp"
#include "models/models.hpp"

namespace plait::starpu {
namespace {

/// The size that the program gives in place of the data's, if it does.
std::optional<std::size_t> given_size(starpu_perfmodel& model, starpu_task& task,
                                      starpu_perfmodel_arch* arch, unsigned impl) {
  const History* history =
      model.state != nullptr && arch != nullptr ? find_history(model, *arch, impl) : nullptr;
  if (history != nullptr && history->size_base != nullptr)
    return history->size_base(&task, arch, impl);
  if (model.size_base != nullptr) return model.size_base(&task, impl);
  return std::nullopt;
}

template <class Visit>
void for_each_handle(starpu_task& task, Visit visit) {
  for (unsigned i = 0; task.cl != nullptr && i < STARPU_TASK_GET_NBUFFERS(&task); ++i)
    if (starpu_data_handle_t handle = STARPU_TASK_GET_HANDLE(&task, i)) visit(handle);
}

double from_history(starpu_perfmodel& model, const starpu_perfmodel_arch& arch, unsigned impl,
                    starpu_perfmodel_type type, const Workload& workload) {
  const std::lock_guard lock(model.state->mutex);
  const double time = model.state->histories[{comb_of(arch), impl}].predict(type, workload);
  if (std::isnan(time)) std::atomic_ref(model.benchmarking).store(1, std::memory_order_relaxed);
  return time;
}

double expect(const char* call, starpu_perfmodel* model, starpu_task& task,
              starpu_perfmodel_arch* arch, unsigned impl, int worker = -1) {
  if (model == nullptr) return 0;
  loaded(*model);
  if (is_measured(*model))
    return from_history(*model, *arch, impl, model->type, workload_of(*model, task, *arch, impl));
  if (model->type == STARPU_COMMON && model->cost_function != nullptr)
    return model->cost_function(&task, impl) / starpu_worker_get_relative_speedup(arch);
  if (model->type == STARPU_PER_WORKER && model->worker_cost_function != nullptr && worker >= 0)
    return model->worker_cost_function(&task, worker, impl);
  if (model->type == STARPU_PER_ARCH) {
    if (model->arch_cost_function != nullptr) return model->arch_cost_function(&task, arch, impl);
    const History* history = find_history(*model, *arch, impl);
    if (history != nullptr && history->cost_function != nullptr)
      return history->cost_function(&task, arch, impl);
  }
  misuse(call,
         "the model lacks the cost function that its type needs for " + arch_name(*arch, impl));
}

double expect_on(const char* call, starpu_perfmodel* starpu_codelet::*model, starpu_task& task,
                 unsigned workerid, unsigned context, unsigned impl) {
  if (task.cl == nullptr) return 0;
  const auto worker = static_cast<int>(workerid);
  return expect(call, task.cl->*model, task, starpu_worker_get_perf_archtype(worker, context), impl,
                worker);
}

}  // namespace

Workload workload_of(starpu_perfmodel& model, starpu_task& task, starpu_perfmodel_arch& arch,
                     unsigned implementation) {
  Workload workload{starpu_task_footprint(&model, &task, &arch, implementation)};
  if (const auto size = given_size(model, task, &arch, implementation))
    workload.size = *size;
  else
    for_each_handle(task, [&](auto handle) { workload.size += starpu_data_get_size(handle); });

  if (model.type != STARPU_MULTIPLE_REGRESSION_BASED || model.parameters == nullptr)
    return workload;
  std::vector<double> parameters(model.nparameters);
  model.parameters(&task, parameters.data());
  workload.terms.assign(1, 1);
  for (const unsigned* exponents : std::span(model.combinations, model.ncombinations)) {
    double& term = workload.terms.emplace_back(1);
    for (const double parameter : parameters) term *= std::pow(parameter, *exponents++);
  }
  return workload;
}

}  // namespace plait::starpu

using namespace plait::starpu;

constinit starpu_perfmodel starpu_perfmodel_nop = []() noexcept {
  starpu_perfmodel model{};
  model.type = STARPU_PER_ARCH;
  model.arch_cost_function = [](starpu_task*, starpu_perfmodel_arch*, unsigned) { return 1e-6; };
  return model;
}();

uint32_t starpu_task_data_footprint(starpu_task* task) {
  uint32_t footprint = 0;
  for_each_handle(*task, [&](starpu_data_handle_t handle) {
    const auto own = handle->ops->footprint != nullptr ? handle->ops->footprint(handle) : 0;
    footprint =
        starpu_hash_crc32c_be(own, starpu_hash_crc32c_be(handle->ops->interfaceid, footprint));
  });
  return footprint;
}

uint32_t starpu_task_footprint(starpu_perfmodel* model, starpu_task* task,
                               starpu_perfmodel_arch* arch, unsigned nimpl) {
  if (model != nullptr && model->footprint != nullptr) return model->footprint(task);
  const auto size = model != nullptr ? given_size(*model, *task, arch, nimpl) : std::nullopt;
  return size ? starpu_hash_crc32c_be_n(&*size, sizeof *size, 0) : starpu_task_data_footprint(task);
}

double starpu_task_expected_length(starpu_task* task, starpu_perfmodel_arch* arch, unsigned nimpl) {
  return task->cl == nullptr ? 0 : expect(__func__, task->cl->model, *task, arch, nimpl);
}

double starpu_task_expected_energy(starpu_task* task, starpu_perfmodel_arch* arch, unsigned nimpl) {
  return task->cl == nullptr ? 0 : expect(__func__, task->cl->energy_model, *task, arch, nimpl);
}

double starpu_task_worker_expected_length(starpu_task* task, unsigned workerid,
                                          unsigned sched_ctx_id, unsigned nimpl) {
  return expect_on(__func__, &starpu_codelet::model, *task, workerid, sched_ctx_id, nimpl);
}

double starpu_task_worker_expected_energy(starpu_task* task, unsigned workerid,
                                          unsigned sched_ctx_id, unsigned nimpl) {
  return expect_on(__func__, &starpu_codelet::energy_model, *task, workerid, sched_ctx_id, nimpl);
}

double starpu_perfmodel_history_based_expected_perf(starpu_perfmodel* model,
                                                    starpu_perfmodel_arch* arch,
                                                    uint32_t footprint) {
  loaded(*model);
  return from_history(*model, *arch, 0, STARPU_HISTORY_BASED, {footprint});
}
