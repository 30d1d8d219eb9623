#include "support/sim_backend.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cstring>
#include <future>
#include <map>
#include <memory>
#include <new>
#include <string>

#include <plait/error.hpp>

#include "device/device.hpp"
#include "support/sim_sequence.hpp"
#include "support/sim_stream.hpp"

namespace plait::sim {
namespace {

using detail::Event;
using detail::Queue;
using Time = std::chrono::steady_clock::time_point;

Machine* current_machine = nullptr;

void admit(Machine& machine, Call call) {
  if (call == machine.refused &&
      machine.calls_until_refusal.fetch_sub(1, std::memory_order_relaxed) == 0)
    throw Error("the simulated call has failed");
}

/// Lasts for one call that must not overlap another.
class Exclusive {
 public:
  explicit Exclusive(std::atomic<int>& calls) : calls_(&calls) {
    EXPECT_EQ(calls.fetch_add(1, std::memory_order_relaxed), 0) << "calls to a device overlap";
  }
  Exclusive(const Exclusive&) = delete;
  Exclusive& operator=(const Exclusive&) = delete;
  ~Exclusive() { calls_->fetch_sub(1, std::memory_order_relaxed); }

 private:
  std::atomic<int>* calls_;
};

class Device final : public detail::Device {
 public:
  Device(Machine& machine, int index, bool twin) : machine_(&machine), index_(index), twin_(twin) {
    admit(machine, Call::open);
    machine.opens.add();
    machine.open_devices.add();
  }
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;
  ~Device() override {
    for (auto& stream : streams_) stream.reset();
    while (!blocks_.empty()) release(blocks_.begin()->first);
    machine_->open_devices.add(-1);
  }

  void halt() noexcept override {
    for (Queue queue = 0; queue < detail::queue_count; ++queue) {
      const auto idle = std::make_shared<std::promise<void>>();
      const auto future = idle->get_future();
      stream(queue).push([idle] { idle->set_value(); });
      future.wait();
    }
  }

  std::size_t free_memory() override {
    const Exclusive call(calls_);
    return machine_->specs.memory - used_;
  }

  void* allocate(std::size_t bytes) override {
    const Exclusive call(calls_);
    admit(*machine_, Call::allocate);
    if (bytes > machine_->specs.memory - used_ ||
        machine_->allocations_left.fetch_sub(1, std::memory_order_relaxed) <= 0)
      return nullptr;
    void* memory = std::memset(::operator new(bytes, alignment), garbage, bytes);
    blocks_[memory] = bytes;
    used_ += bytes;
    machine_->live_allocations.add();
    return memory;
  }

  void release(void* memory) noexcept override {
    const Exclusive call(calls_);
    const auto block = blocks_.extract(memory);
    ASSERT_FALSE(block.empty()) << "released memory that this device did not allocate";
    used_ -= block.mapped();
    ::operator delete(std::memset(memory, garbage, block.mapped()), alignment);
    machine_->live_allocations.add(-1);
  }

  void upload(const Region& from, void* packed) override {
    admit(*machine_, Call::upload);
    machine_->uploads.add();
    transfer(detail::upload_queue, from, packed);
  }

  void download(const void* packed, const Region& to) override {
    admit(*machine_, Call::download);
    machine_->downloads.add();
    transfer(detail::download_queue, to, packed);
  }

  void copy(Queue queue, detail::Pitched from, detail::Pitched to, std::size_t bytes,
            std::size_t count) override {
    const Exclusive call(calls_);
    EXPECT_GE(queue, detail::first_compute_queue);
    admit(*machine_, Call::copy);
    machine_->copies.add();
    for (const auto& [first, pitch] : {from, to})
      ASSERT_TRUE(owns(static_cast<char*>(first), (count - 1) * pitch + bytes))
          << "a copy leaves its allocation";
    enqueue(queue, [=] {
      for (std::size_t run = 0; run < count; ++run)
        std::memcpy(static_cast<char*>(to.first) + run * to.pitch,
                    static_cast<char*>(from.first) + run * from.pitch, bytes);
    });
  }

  void launch(Queue queue, const detail::DeviceEntry& entry, void* closure,
              void* const* views) override {
    const Exclusive call(launches_.at(queue));
    EXPECT_GE(queue, detail::first_compute_queue);
    admit(*machine_, Call::launch);
    machine_->launches.add();
    call_kernel({&entry, closure, views, {}}, [&](Work work) { enqueue(queue, std::move(work)); });
  }

  std::unique_ptr<detail::Sequence> make_sequence() override {
    if (!machine_->specs.sequences) return nullptr;
    return std::make_unique<Sequence>(
        [this](const detail::Step& step, const Sink& sink) { call_kernel(step, sink); },
        [this](Queue queue, long kernels, bool replayed, Work work) {
          const Exclusive call(launches_.at(queue));
          EXPECT_GE(queue, detail::first_compute_queue);
          admit(*machine_, Call::launch);
          machine_->launches.add(kernels);
          machine_->replays.add(replayed ? 1 : 0);
          enqueue(queue, std::move(work));
        });
  }

  Event record(Queue queue) override {
    const Exclusive call(calls_);
    admit(*machine_, Call::record);
    auto reached = std::make_shared<std::promise<Time>>();
    events_[reached.get()] = {reached, reached->get_future().share()};
    stream(queue).push([reached] { reached->set_value(std::chrono::steady_clock::now()); });
    return reached.get();
  }

  Event record_time(Queue queue) override { return record(queue); }

  std::chrono::nanoseconds between(Event start, Event end) override {
    const Exclusive call(calls_);
    return events_.at(end).future.get() - events_.at(start).future.get();
  }

  void wait(Queue queue, Event event) override {
    const Exclusive call(calls_);
    admit(*machine_, Call::wait);
    stream(queue).push([future = events_.at(event).future] { future.wait(); });
  }

  bool finished(Event event) override {
    const Exclusive call(calls_);
    admit(*machine_, Call::query);
    // Dropped work passes its events too, so the failure is looked at second.
    const bool passed = has_passed(events_.at(event));
    if (machine_->has_failed()) throw Error("the simulated device has failed");
    return passed;
  }

  void recycle(Event event) noexcept override {
    const Exclusive call(calls_);
    const auto mark = events_.extract(event);
    ASSERT_FALSE(mark.empty()) << "recycled an event that this device did not record";
    EXPECT_TRUE(has_passed(mark.mapped())) << "recycled an unfinished event";
  }

 private:
  static constexpr std::align_val_t alignment{256};
  static constexpr int garbage = 0xA5;

  struct Mark {
    std::shared_ptr<std::promise<Time>> promise;  ///< Its address is the Event.
    std::shared_future<Time> future;
  };

  static bool has_passed(const Mark& mark) {
    return mark.future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }

  void call_kernel(const detail::Step& step, const Sink& sink) const {
    Context context(index_, sink);
    TwinContext twin_context(index_, sink);
    step.entry->run(step.closure, step.views, twin_ ? static_cast<void*>(&twin_context) : &context);
  }

  void enqueue(Queue queue, Work work) {
    stream(queue).push([machine = machine_, work = std::move(work)] {
      if (!machine->has_failed()) work();
    });
  }

  Stream& stream(Queue queue) {
    // Under ThreadSanitizer, call_once would hang after a call that has thrown.
    const std::lock_guard lock(starting_.at(queue));
    if (!streams_[queue])
      streams_[queue] = std::make_unique<Stream>((machine_->specs.seed * 16 + index_) * 16 + queue);
    return *streams_[queue];
  }

  [[nodiscard]] bool owns(char* first, std::size_t bytes) const {
    auto block = blocks_.upper_bound(first);
    if (block == blocks_.begin()) return false;
    --block;
    return first + bytes <= static_cast<char*>(block->first) + block->second;
  }

  void transfer(Queue queue, const Region& region, const void* packed) {
    const Exclusive call(calls_);
    if (region.bytes * region.count == 0) return;
    auto* host = static_cast<char*>(const_cast<void*>(region.data));
    auto* mine = static_cast<char*>(const_cast<void*>(packed)) + region.offset;
    ASSERT_TRUE(owns(mine, region.bytes * region.count)) << "a copy leaves its allocation";
    enqueue(queue, [=] {
      for (std::size_t run = 0; run < region.count; ++run) {
        char* from = host + run * region.pitch;
        char* to = mine + run * region.bytes;
        if (queue == detail::download_queue) std::swap(from, to);
        std::memcpy(to, from, region.bytes);
      }
    });
  }

  Machine* machine_;
  int index_;
  bool twin_;
  std::atomic<int> calls_ = 0;
  std::array<std::atomic<int>, detail::queue_count> launches_{};
  std::size_t used_ = 0;
  std::map<void*, std::size_t> blocks_;
  std::map<Event, Mark> events_;
  std::array<std::mutex, detail::queue_count> starting_;
  std::array<std::unique_ptr<Stream>, detail::queue_count> streams_;
};

class SimBackend final : public Backend {
 public:
  explicit SimBackend(bool twin) : twin_(twin) {}
  virtual ~SimBackend() = default;

  [[nodiscard]] std::string name() const override { return twin_ ? "twin" : "sim"; }

  [[nodiscard]] BackendInfo probe() const override {
    if (current_machine == nullptr) return {name(), {}, "no machine is set up"};
    const Specs& specs = current_machine->specs;
    const DeviceInfo device{"simulated", specs.memory, specs.is_cpu,
                            twin_ ? specs.twin_bus_id : specs.bus_id};
    return {name(), std::vector(specs.devices, device), ""};
  }

  [[nodiscard]] std::unique_ptr<detail::Device> open(int index) const override {
    return std::make_unique<Device>(*current_machine, index, twin_);
  }

 private:
  bool twin_;
};

}  // namespace

const Backend& backend() {
  static const SimBackend instance(false);
  return instance;
}

const Backend& twin_backend() {
  static const SimBackend instance(true);
  return instance;
}

Machine::Machine(const Specs& given) : specs(given) { current_machine = this; }

Machine::~Machine() {
  EXPECT_EQ(open_devices.get(), 0) << "a device outlives its runtime and all handles";
  current_machine = nullptr;
}

}  // namespace plait::sim
