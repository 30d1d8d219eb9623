// The life of a model.
#include "models/models.hpp"

#include <cstdarg>
#include <set>

#include "base/lifecycle.hpp"
#include "models/archs.hpp"
#include "models/files.hpp"
#include "models/observe.hpp"

namespace plait::starpu {
namespace {

std::recursive_mutex registry_mutex;
std::set<starpu_perfmodel*> registry;

/// The policies for which StarPU calibrates a model that is new.
bool policy_wants_models() {
  const char* name = started != nullptr ? started->conf.sched_policy_name : nullptr;
  const std::string_view policy = name != nullptr ? name : "";
  return policy.starts_with("dm") || policy.find("heft") != std::string_view::npos;
}

History& history_for_devices(starpu_perfmodel& model, int impl, std::va_list& arguments) {
  std::vector<starpu_perfmodel_device> devices;
  for (int type = va_arg(arguments, int); type != -1; type = va_arg(arguments, int)) {
    devices.push_back({static_cast<starpu_worker_archtype>(type), va_arg(arguments, int),
                       va_arg(arguments, int)});
  }
  starpu_perfmodel_init(&model);
  const std::lock_guard lock(model.state->mutex);
  return model.state->histories[{comb_of(devices), impl}];
}

void close_models(State& /*state*/) {
  const std::lock_guard lock(registry_mutex);
  while (!registry.empty()) starpu_perfmodel_deinit(*registry.begin());
}

const Enlisted models_family{{.stage = Lifecycle::Stage::models, .stop = close_models}};

}  // namespace

History* find_history(starpu_perfmodel& model, const starpu_perfmodel_arch& arch, unsigned impl) {
  _starpu_perfmodel_state& state = *model.state;
  const std::lock_guard lock(state.mutex);
  const auto found = state.histories.find({comb_of(arch), impl});
  return found == state.histories.end() ? nullptr : &found->second;
}

_starpu_perfmodel_state& loaded(starpu_perfmodel& model) {
  std::atomic_ref is_loaded(model.is_loaded);
  if (is_loaded.load(std::memory_order_acquire) != 0) return *model.state;
  const std::lock_guard lock(registry_mutex);
  starpu_perfmodel_init(&model);
  if (is_loaded.load() == 0 && is_measured(model)) {
    const int calibrate = started != nullptr ? started->conf.calibrate : 0;
    const bool is_known =
        calibrate != 2 && model.symbol != nullptr && read_model(path_of(model.symbol), model);
    if (calibrate > 0 || (!is_known && policy_wants_models())) model.benchmarking = 1;
  }
  is_loaded.store(1, std::memory_order_release);
  return *model.state;
}

bool is_calibrating(starpu_perfmodel& model) {
  if (!is_measured(model)) return false;
  loaded(model);
  return std::atomic_ref(model.benchmarking).load(std::memory_order_relaxed) != 0;
}

void add_measurement(starpu_perfmodel& model, const starpu_perfmodel_arch& arch,
                     unsigned implementation, const Workload& workload, double time, unsigned count,
                     double flops) {
  _starpu_perfmodel_state& state = loaded(model);
  const std::lock_guard lock(state.mutex);
  state.histories[{comb_of(arch), implementation}].add(workload, time, count, flops);
  state.has_news = true;
}

}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_perfmodel_init(starpu_perfmodel* model) {
  const std::lock_guard lock(registry_mutex);
  if (model->state != nullptr) return;
  model->state = new _starpu_perfmodel_state;
  model->is_init = 1;
  registry.insert(model);
}

int starpu_perfmodel_deinit(starpu_perfmodel* model) {
  starpu_save_history_based_model(model);
  return starpu_perfmodel_unload_model(model);
}

int starpu_perfmodel_load_file(const char* filename, starpu_perfmodel* model) {
  starpu_perfmodel_unload_model(model);
  // Not registered, since programs load into models on their stacks.
  model->state = new _starpu_perfmodel_state;
  model->is_init = model->is_loaded = 1;
  if (read_model(filename, *model)) return 0;
  starpu_perfmodel_unload_model(model);
  return 1;
}

int starpu_perfmodel_load_symbol(const char* symbol, starpu_perfmodel* model) {
  return starpu_perfmodel_load_file(path_of(symbol).c_str(), model);
}

int starpu_perfmodel_unload_model(starpu_perfmodel* model) {
  const std::lock_guard lock(registry_mutex);
  registry.erase(model);
  if (model->state != nullptr && model->symbol == model->state->symbol.c_str())
    model->symbol = nullptr;
  delete std::exchange(model->state, nullptr);
  model->path = nullptr;
  model->is_init = model->is_loaded = model->benchmarking = 0;
  return 0;
}

starpu_perfmodel_per_arch* starpu_perfmodel_get_model_per_arch(starpu_perfmodel* model,
                                                               starpu_perfmodel_arch* arch,
                                                               unsigned impl) {
  return model->state != nullptr ? find_history(*model, *arch, impl) : nullptr;
}

starpu_perfmodel_per_arch* starpu_perfmodel_get_model_per_devices(starpu_perfmodel* model, int impl,
                                                                  ...) {
  std::va_list arguments;
  va_start(arguments, impl);
  History& history = history_for_devices(*model, impl, arguments);
  va_end(arguments);
  return &history;
}

int starpu_perfmodel_set_per_devices_cost_function(starpu_perfmodel* model, int impl,
                                                   starpu_perfmodel_per_arch_cost_function func,
                                                   ...) {
  std::va_list arguments;
  va_start(arguments, func);
  history_for_devices(*model, impl, arguments).cost_function = func;
  va_end(arguments);
  return 0;
}

int starpu_perfmodel_set_per_devices_size_base(starpu_perfmodel* model, int impl,
                                               starpu_perfmodel_per_arch_size_base func, ...) {
  std::va_list arguments;
  va_start(arguments, func);
  history_for_devices(*model, impl, arguments).size_base = func;
  va_end(arguments);
  return 0;
}

void starpu_perfmodel_update_history(starpu_perfmodel* model, starpu_task* task,
                                     starpu_perfmodel_arch* arch, unsigned cpuid, unsigned nimpl,
                                     double measured) {
  starpu_perfmodel_update_history_n(model, task, arch, cpuid, nimpl, measured, 1);
}

void starpu_perfmodel_update_history_n(starpu_perfmodel* model, starpu_task* task,
                                       starpu_perfmodel_arch* arch, unsigned /*cpuid*/,
                                       unsigned nimpl, double average_measured, unsigned number) {
  if (!(average_measured >= 0)) misuse(__func__, "a measurement must not be negative or NaN");
  add_measurement(*model, *arch, nimpl, workload_of(*model, *task, *arch, nimpl), average_measured,
                  number, task->flops);
}
