#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string>

#include "base/spin_lock.hpp"
#include "trace/convert.hpp"
#include "trace/names.hpp"
#include "trace/tracer.hpp"

namespace plait::detail::trace {

/// The trace of one runtime. While that runs, this only appends records to logs.
class Session final : public Tracer {
 public:
  Session(const std::string& path, unsigned workers);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() override { close(); }

  void close() noexcept override;
  void adopt_worker(unsigned worker) override;
  void submitted(const TaskNode& task, TaskRef ref, std::span<const TaskRef> edges) override;
  void depends(TaskRef task, TaskRef before) override;
  void ran(TaskRef task, Ticks start) override;
  void ended(TaskRef task) override;
  KeptSteps keep(std::span<const Step> steps) override;
  void replays(TaskRef task, KeptSteps steps) override;
  void stepped(TaskRef task, std::uint32_t step, Ticks start) override;
  void exchanged(TaskRef task, const Message& message) override;
  void spent(Activity activity, Ticks start, std::size_t bytes) override;
  std::unique_ptr<DeviceTracer> watch(Timeline& device, const std::string& name) override;
  [[nodiscard]] Duration now() const override;
  void join(int rank, int ranks, Duration shift) override;

 private:
  /// Calls `fill(encoder, latest)` for one record in the calling thread's log.
  template <class Fill>
  void write(Fill fill);
  template <class Fill>
  void write_shared(Fill fill);
  void put_stretch(Encoder& out, Latest& latest, Ticks start, Ticks end) const;
  [[nodiscard]] std::uint64_t this_thread() const;

  const Moment first_ = Moment::now();
  RuntimeFacts facts_;
  SharedFile file_;
  Spool spool_;
  std::atomic<Duration> shift_;
  std::atomic<unsigned> devices_{0};

  alignas(apart) Log& submissions_;
  Names names_;
  alignas(apart) SpinLock shared_lock_;
};

}  // namespace plait::detail::trace
