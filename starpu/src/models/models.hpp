#pragma once

#include <map>
#include <mutex>
#include <string>

#include "models/history.hpp"

struct _starpu_perfmodel_state {  // NOLINT(bugprone-reserved-identifier): StarPU's name
  /// It guards the rest. None of the program's functions is called under it.
  std::mutex mutex;
  std::map<std::pair<int, unsigned>, plait::starpu::History> histories;  ///< By comb and impl.
  bool has_news = false;
  std::string symbol;  ///< For a model that has none but that of its file.
  std::string path;
};

namespace plait::starpu {

/// The model's state, with what its file holds.
_starpu_perfmodel_state& loaded(starpu_perfmodel& model);

/// Null if the model has none. It must have a state.
History* find_history(starpu_perfmodel& model, const starpu_perfmodel_arch& arch, unsigned impl);

Workload workload_of(starpu_perfmodel& model, starpu_task& task, starpu_perfmodel_arch& arch,
                     unsigned implementation);

void add_measurement(starpu_perfmodel& model, const starpu_perfmodel_arch& arch,
                     unsigned implementation, const Workload& workload, double time, unsigned count,
                     double flops);

inline bool is_measured(const starpu_perfmodel& model) {
  return model.type >= STARPU_HISTORY_BASED;
}

}  // namespace plait::starpu
