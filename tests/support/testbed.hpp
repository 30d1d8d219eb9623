// A runtime on a choice of hardware, so that one test serves simulated devices, CUDA and OpenCL.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <memory>
#include <optional>
#include <ostream>
#include <span>
#include <variant>
#include <vector>

#include <plait/plait.hpp>

#include "support/operation.hpp"
#include "support/sim_backend.hpp"

namespace plait::test {

enum class Hardware : std::uint8_t { cpu, one_sim, two_sims, cuda, opencl };
std::ostream& operator<<(std::ostream& out, Hardware hardware);

/// Empty if there is a GPU.
std::string why_no_gpu();
/// Empty if the hardware is there. That for OpenCL is CPU devices only, two of PoCL's under CTest.
std::string why_absent(Hardware hardware);

/// The fixture of tests that run on each of several kinds of hardware, if it is there.
class OnHardware : public testing::TestWithParam<Hardware> {
 protected:
  void SetUp() override;
};

using AnyData = std::variant<Data<Word>, Vector<Word>, Matrix<Word>>;
using Values = std::vector<Word>;

struct Operand {
  AnyData data;
  Mode mode;
};

/// Which implementations a kernel has.
enum class Impls : std::uint8_t { both, cpu_only, device_only, none };

inline constexpr int ran_on_cpu = -1;

struct Job {
  Recipe recipe = {};
  Impls impls = Impls::both;
  bool throws = false;
  int* ran_on = nullptr;  ///< Gets the index of the device, or `ran_on_cpu`.
};

class Testbed {
 public:
  explicit Testbed(Hardware hardware, const Config& config = {.cpu_workers = 2},
                   std::uint64_t seed = 1);
  /// Takes over a runtime that has not looked for devices yet.
  Testbed(std::shared_ptr<Runtime> runtime, Hardware hardware, std::uint64_t seed);

  Runtime& runtime() { return *runtime_; }
  /// Only for simulated hardware.
  sim::Machine& machine() { return *machine_; }
  [[nodiscard]] int device_count() const { return device_count_; }
  [[nodiscard]] Place device(int index = -1) const;

  /// Zeroed memory that the host and all devices can use. It outlives the runtime.
  std::span<Word> shared_words(std::size_t count);

  Task submit(const TaskOptions& options, const Job& job, const std::vector<Operand>& operands);
  Task fill(Place on, const AnyData& data, Word value);
  Task add(Place on, const AnyData& data, Word amount, Mode mode = Mode::update);
  Task copy(Place on, const AnyData& from, const AnyData& to);

  /// Calls `use` under scoped access.
  void acquire(const Operand& operand, const std::function<void(MatrixView<Word>)>& use);
  /// The elements, column by column.
  Values values(const AnyData& data);

 private:
  Hardware hardware_;
  std::unique_ptr<sim::Machine> machine_;
  int device_count_ = 0;
  std::vector<std::shared_ptr<void>> shared_;
  std::shared_ptr<Runtime> runtime_;
};

}  // namespace plait::test
