#include "sched/models.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

namespace plait::detail {
namespace {

constexpr std::size_t most_models = 16384;
constexpr std::size_t longest_kept_name = 256;

/// Four classes to each doubling.
int size_class_of(float size) {
  return static_cast<int>(std::bit_cast<std::uint32_t>(size) >> 21) - 127 * 4;
}

bool differs(float a, float b) { return std::abs(a - b) > 0.25F * std::max(a, b); }

}  // namespace

// A sample can be far too long, through a first call or a busy machine, but never far too short.
void Estimate::add(Duration time, float size) {
  const float sample = static_cast<float>(time.count()) / size;
  const unsigned count = samples();
  const float old = per_unit();
  float next = sample;
  if (count >= settled)
    next = sample < old ? (old + sample) / 2 : old + (std::min(sample, 4 * old + 1e-6F) - old) / 8;
  else if (count > 0)
    next = std::min(old, sample);
  per_unit_.store(next, std::memory_order_relaxed);
  samples_.store(std::min(count + 1, settled), std::memory_order_relaxed);
  on_trial_.store(false, std::memory_order_relaxed);
}

void Estimate::restore(const ModelRow& row) {
  per_unit_ = row.per_unit;
  samples_ = std::min(row.samples, settled);
}

void Models::read() {
  uploads_ = &find("(upload)", std::hash<std::string_view>()("(upload)"), 0);
  if (!directory_.empty()) stored_ = read_models(directory_);
  for (const auto& [key, row] : stored_) {
    KernelModel& model =
        find(key.kernel, std::hash<std::string_view>()(key.kernel), key.size_class);
    model.on[kind(key.device)].restore(row);
    model.advantage = row.advantage;
    model.tasks_last_time = row.tasks;
  }
}

KernelModel& Models::find(std::string_view name, const TaskType& type, float size) {
  return find(name,
              name.empty() ? std::hash<const void*>()(&type) : std::hash<std::string_view>()(name),
              size_class_of(size));
}

KernelModel& Models::find(std::string_view name, std::size_t identity, int size_class) {
  const std::size_t hash = identity + static_cast<std::size_t>(size_class) * 0x9e3779b97f4a7c15;
  const std::lock_guard guard(lock_);
  if (const auto found = models_.find(hash); found != models_.end()) return *found->second;
  if (models_.size() == most_models) return overflow_;
  KernelModel& model = *(models_[hash] = std::make_unique<KernelModel>());
  // A layer above names a kernel by its address with '@', which means nothing in the next run.
  if (name.size() <= longest_kept_name && !name.starts_with('@')) model.name = name;
  model.size_class = size_class;
  return model;
}

Kind Models::kind(const std::string& backend, const std::string& device) {
  return kind(backend + ": " + device);
}

Kind Models::kind(const std::string& name) {
  const std::lock_guard guard(lock_);
  const auto found = std::find(kinds_.begin(), kinds_.end(), name);
  if (found != kinds_.end()) return static_cast<Kind>(found - kinds_.begin());
  // Kinds beyond the limit share the last.
  if (kinds_.size() < most_kinds) kinds_.push_back(name);
  return static_cast<Kind>(kinds_.size() - 1);
}

void Models::save() {
  ModelRows rows;
  bool news = false;
  for (const auto& [hash, model] : models_) {
    for (Kind kind = 0; kind < kinds_.size() && !model->name.empty(); ++kind) {
      const Estimate& estimate = model->on[kind];
      if (estimate.samples() == 0) continue;
      const ModelKey key{model->name, model->size_class, kinds_[kind]};
      const ModelRow row{estimate.per_unit(), estimate.samples(), model->advantage,
                         model->tasks_last_time};
      const auto old = stored_.find(key);
      if (old != stored_.end() && old->second.samples == row.samples &&
          !differs(old->second.per_unit, row.per_unit) &&
          !differs(old->second.advantage, row.advantage) &&
          (old->second.advantage > 1) == (row.advantage > 1))
        continue;
      rows[key] = row;
      news = true;
    }
  }
  if (news && !directory_.empty()) write_models(directory_, std::move(rows));
}

}  // namespace plait::detail
