#include "support/testbed.hpp"

#include <algorithm>
#include <stdexcept>

#include <plait/cuda.hpp>
#include <plait/opencl.hpp>

#include "support/cuda_kernels.hpp"
#include "support/opencl_kernels.hpp"

namespace plait::test {
namespace {

MatrixView<Word> as_matrix(Word& variable) { return {&variable, 1, 1}; }
MatrixView<Word> as_matrix(Word* variable) { return {variable, 1, 1}; }
MatrixView<Word> as_matrix(std::span<Word> vector) { return {vector.data(), vector.size(), 1}; }
MatrixView<Word> as_matrix(MatrixView<Word> matrix) { return matrix; }

void enqueue(sim::Context& context, const Operation& operation) { context.enqueue(operation); }

/// A task's operands travel in three lists, one for each alternative of AnyData. This puts them
/// back in order.
struct Plan {
  struct Slot {
    std::uint8_t list;
    std::uint8_t index;
    Mode mode;
  };

  Operation start(int device, const auto& variables, const auto& vectors,
                  const auto& matrices) const {
    if (job.ran_on != nullptr) *job.ran_on = device;
    if (job.throws) throw std::runtime_error("told to throw");
    Operation operation{.recipe = job.recipe};
    for (const auto [list, index, mode] : std::span(slots).first(count)) {
      if (list == 0) operation.add(as_matrix(variables[index]), mode);
      if (list == 1) operation.add(as_matrix(vectors[index]), mode);
      if (list == 2) operation.add(as_matrix(matrices[index]), mode);
    }
    return operation;
  }

  Job job;
  std::array<Slot, max_operands> slots = {};
  std::size_t count = 0;
};

constexpr auto on_cpu = [](const Plan& plan, auto... lists) { plan.start(ran_on_cpu, lists...)(); };

struct OnDevice {
  void operator()(auto& context, const Plan& plan, auto... lists) const {
    enqueue(context, plan.start(context.device(), lists...));
  }
};

template <class T>
using List = std::vector<Access<T, true>>;

}  // namespace

std::ostream& operator<<(std::ostream& out, Hardware hardware) {
  constexpr std::array names{"Cpu", "OneSim", "TwoSims", "Cuda", "OpenCl"};
  return out << names.at(static_cast<std::size_t>(hardware));
}

std::string why_no_gpu() { return probe(cuda::backend()).why_absent; }

std::string why_absent(Hardware hardware) {
  if (hardware == Hardware::cuda) return why_no_gpu();
  if (hardware != Hardware::opencl) return {};
  const BackendInfo found = probe(opencl::backend());
  for (const DeviceInfo& device : found.devices)
    if (!device.is_cpu) return device.name + " cannot run the tests' native kernels";
  return found.why_absent;
}

void OnHardware::SetUp() {
  if (const std::string why = why_absent(GetParam()); !why.empty()) GTEST_SKIP() << why;
}

Testbed::Testbed(Hardware hardware, const Config& config, std::uint64_t seed)
    : Testbed(std::make_shared<Runtime>(config), hardware, seed) {}

Testbed::Testbed(std::shared_ptr<Runtime> runtime, Hardware hardware, std::uint64_t seed)
    : hardware_(hardware), runtime_(std::move(runtime)) {
  if (hardware == Hardware::cuda || hardware == Hardware::opencl) {
    device_count_ = static_cast<int>(probe(*device().backend).devices.size());
  } else if (hardware != Hardware::cpu) {
    device_count_ = hardware == Hardware::two_sims ? 2 : 1;
    machine_ = std::make_unique<sim::Machine>(sim::Specs{.devices = device_count_, .seed = seed});
  }
}

Place Testbed::device(int index) const {
  if (hardware_ == Hardware::opencl) return opencl::device(index);
  return hardware_ == Hardware::cuda ? cuda::device(index) : sim::device(index);
}

std::span<Word> Testbed::shared_words(std::size_t count) {
#if PLAIT_HAS_CUDA
  if (hardware_ == Hardware::cuda) {
    const auto words = mapped_words(count);
    shared_.push_back(words);
    std::fill_n(words.get(), count, 0);
    return {words.get(), count};
  }
#endif
  const auto words = std::make_shared<Values>(count);
  shared_.push_back(words);
  return *words;
}

Task Testbed::submit(const TaskOptions& options, const Job& job,
                     const std::vector<Operand>& operands) {
  Plan plan{.job = job};
  std::tuple<List<Word>, List<std::span<Word>>, List<MatrixView<Word>>> lists;
  for (const Operand& operand : operands) {
    const auto append = [&]<class T>(const Data<T>& data) {
      auto& list = std::get<List<T>>(lists);
      list.push_back(data.access(operand.mode));
      return static_cast<std::uint8_t>(list.size() - 1);
    };
    plan.slots.at(plan.count++) = {static_cast<std::uint8_t>(operand.data.index()),
                                   std::visit(append, operand.data), operand.mode};
  }

  const auto with = [&](const auto& kernel) {
    return runtime_->submit(options, kernel, plan, std::get<0>(lists), std::get<1>(lists),
                            std::get<2>(lists));
  };
  const auto with_device = [&](const auto& impl) {
    return job.impls == Impls::both ? with(Kernel("operation", on_cpu, impl)) : with(impl);
  };
  if (job.impls == Impls::none) return with(no_kernel);
  if (job.impls == Impls::cpu_only) return with(on_cpu);
#if PLAIT_HAS_CUDA
  if (hardware_ == Hardware::cuda) return with_device(cuda::impl(OnDevice()));
#endif
#if PLAIT_HAS_OPENCL
  if (hardware_ == Hardware::opencl) return with_device(opencl::impl(OnDevice()));
#endif
  return with_device(sim::impl(OnDevice()));
}

Task Testbed::fill(Place on, const AnyData& data, Word value) {
  return add(on, data, value, Mode::write);
}

Task Testbed::add(Place on, const AnyData& data, Word amount, Mode mode) {
  return submit({.on = on}, {.recipe = {.constant = amount}}, {{data, mode}});
}

Task Testbed::copy(Place on, const AnyData& from, const AnyData& to) {
  return submit({.on = on}, {}, {{from, Mode::read}, {to, Mode::write}});
}

void Testbed::acquire(const Operand& operand, const std::function<void(MatrixView<Word>)>& use) {
  std::visit(
      [&](const auto& data) { use(as_matrix(*runtime_->acquire(data.access(operand.mode)))); },
      operand.data);
}

Values Testbed::values(const AnyData& data) {
  Values all;
  acquire({data, Mode::read}, [&](MatrixView<Word> view) {
    for (std::size_t j = 0; j < view.cols; ++j)
      for (std::size_t i = 0; i < view.rows; ++i) all.push_back(view(i, j));
  });
  return all;
}

}  // namespace plait::test
