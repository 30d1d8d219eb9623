#include "sched/outlook.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "data/node.hpp"

namespace plait::detail {
namespace {

// In nanoseconds: from the first task to the device, and from its last back to the program.
constexpr double round_trip = 100'000;
// Kernels in different queues overlap, on the host and on the device.
constexpr double most_overlap = 1.25;

}  // namespace

void Outlook::add(KernelModel& model, float size, bool uses_all_workers,
                  std::span<const Use> uses) {
  if (model.use.tasks++ == 0) kernels_.push_back(&model);
  model.use.size += size;
  model.use.uses_all_workers = uses_all_workers;

  // What would be copied if all these tasks ran on a device.
  const auto count_copy = [&](bool& counted, const Node& node) {
    if (std::exchange(counted, true)) return;
    ++copies_;
    copied_bytes_ += static_cast<double>(node.bytes());
  };
  std::uint64_t depth = base_depth_;
  for (const auto& [node, mode] : uses) {
    // wait() has taken the program's data off the devices.
    if (std::exchange(node->counted_since, base_depth_) != base_depth_ && node->registered)
      node->upload_counted = node->download_counted = false;
    if (needs_value(mode)) depth = std::max(depth, node->depth);
    if (needs_value(mode) || mode == Mode::reduce) count_copy(node->upload_counted, *node);
    if (mode == Mode::write) node->upload_counted = true;
    if (changes_value(mode) && (node->registered || mode == Mode::reduce))
      count_copy(node->download_counted, *node);
  }
  for (const auto& [node, mode] : uses)
    if (changes_value(mode)) node->depth = depth + 1;
  depth_ = std::max(depth_, depth + 1);

  ++tasks_;
  if (tasks_ % 64 == 0 || std::has_single_bit(tasks_) || model.use.tasks == 1) publish(false);
}

// The width of a graph is its tasks over its longest path.
double Outlook::width() const {
  return static_cast<double>(tasks_) / static_cast<double>(depth_ - base_depth_);
}

double Outlook::parallel(const KernelModel& model) const {
  return model.use.uses_all_workers ? 1 : std::clamp<double>(width(), 1, workers_);
}

float Outlook::advantage() const {
  const Kind kind = models_.leading_kind();
  double on_cpu = 0;
  double on_device = 0;
  for (const KernelModel* model : kernels_) {
    const auto count = static_cast<double>(model->use.tasks);
    const auto size = static_cast<float>(model->use.size / count);
    const double there = device_time(model->on[kind], size);
    const double here = cpu_time(*model, size);
    on_cpu += count * here / parallel(*model);
    on_device += count * there / std::clamp(width(), 1.0, most_overlap);
  }
  // Copies overlap with kernels only in part.
  const double copying = copy_time(models_.uploads().on[kind], static_cast<float>(copied_bytes_),
                                   static_cast<float>(copies_));
  on_device = std::max(on_device, copying) + std::min(on_device, copying) / 2 + round_trip;
  return static_cast<float>(on_cpu / on_device);
}

// The first tasks are placed before the rest is known. Until there are more than last time, what
// came out then is the better forecast.
void Outlook::publish(bool final) {
  const float now = advantage();
  for (KernelModel* model : kernels_) {
    model->parallel.store(static_cast<float>(parallel(*model)), std::memory_order_relaxed);
    if (!final && tasks_ <= model->tasks_last_time + model->tasks_last_time / 4) continue;
    model->advantage.store(now, std::memory_order_relaxed);
    if (final) model->tasks_last_time = tasks_;
  }
}

void Outlook::end() {
  if (tasks_ == 0) return;
  publish(true);
  for (KernelModel* model : kernels_) model->use = {};
  kernels_.clear();
  tasks_ = 0;
  base_depth_ = depth_;
  copies_ = copied_bytes_ = 0;
}

}  // namespace plait::detail
