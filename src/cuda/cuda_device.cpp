#include "cuda/cuda_device.hpp"

#include <nvtx3/nvToolsExt.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <cstdint>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include <plait/cuda.hpp>

#include "cuda/graph.hpp"
#include "cuda/launch.hpp"
#include "cuda/staging.hpp"
#include "graph/task_node.hpp"

namespace plait::cuda {
namespace {

using detail::Event;
using detail::Queue;

using Pool = Owned<cudaMemPool_t, cudaMemPoolDestroy>;

/// A pool of Plait's own, which keeps freed memory: giving it back would stall the device.
Pool make_pool(int device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = device;
  cudaMemPool_t made = nullptr;
  require(cudaMemPoolCreate(&made, &properties), "creating a memory pool");
  Pool pool(made);
  std::uint64_t keep = UINT64_MAX;
  require(cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &keep),
          "setting up the pool");
  return pool;
}

class CudaDevice final : public detail::Device {
 public:
  explicit CudaDevice(int index) : index_(index) {
    const OnDevice current(index_);
    require(cudaSetDevice(index_), "starting the device");
    pool_ = make_pool(index_);
    for (Queue queue = 0; queue < detail::queue_count; ++queue) {
      streams_[queue] = make_stream(queue >= detail::first_urgent_queue);
      contexts_.emplace_back(index_, stream(queue));
    }
    allocator_ = make_stream(false);
    uploads_.emplace(stream(detail::upload_queue), cudaMemcpyHostToDevice);
    downloads_.emplace(stream(detail::download_queue), cudaMemcpyDeviceToHost);
  }

  ~CudaDevice() override {
    ending_.emplace(index_);
    halt();
    contexts_.clear();
    handled(cudaStreamSynchronize(allocator_.get()));
    for (cudaEvent_t event : spare_events_) handled(cudaEventDestroy(event));
  }

  void halt() noexcept override {
    const OnDevice current(index_);
    for (const Stream& each : streams_) handled(cudaStreamSynchronize(each.get()));
  }

  std::size_t free_memory() override {
    const OnDevice current(index_);
    std::size_t free = 0;
    std::size_t total = 0;
    require(cudaMemGetInfo(&free, &total), "asking for the free memory");
    return free;
  }

  // The allocator's stream never holds a kernel or a copy, so waiting for it takes no time.
  void* allocate(std::size_t bytes) override {
    const OnDevice current(index_);
    void* memory = nullptr;
    const cudaError_t status =
        cudaMallocFromPoolAsync(&memory, bytes, pool_.get(), allocator_.get());
    if (handled(status) == cudaErrorMemoryAllocation) return nullptr;
    require(status, "allocating");
    require(cudaStreamSynchronize(allocator_.get()), "allocating");
    return memory;
  }

  void release(void* memory) noexcept override {
    const OnDevice current(index_);
    handled(cudaFreeAsync(memory, allocator_.get()));
  }

  void upload(const Region& from, void* packed) override {
    const OnDevice current(index_);
    uploads_->copy(from, static_cast<std::byte*>(packed));
  }

  void download(const void* packed, const Region& to) override {
    const OnDevice current(index_);
    downloads_->copy(to, static_cast<std::byte*>(const_cast<void*>(packed)));
  }

  void copy(Queue queue, detail::Pitched from, detail::Pitched to, std::size_t bytes,
            std::size_t count) override {
    const OnDevice current(index_);
    constexpr auto kind = cudaMemcpyDeviceToDevice;
    if (from.pitch == bytes && to.pitch == bytes) bytes *= std::exchange(count, 1);
    // CUDA takes no larger pitch.
    if (count > 1 && std::max(from.pitch, to.pitch) <= INT_MAX)
      return require(cudaMemcpy2DAsync(to.first, to.pitch, from.first, from.pitch, bytes, count,
                                       kind, stream(queue)),
                     "copying");
    for (std::size_t run = 0; run < count; ++run)
      require(cudaMemcpyAsync(static_cast<std::byte*>(to.first) + run * to.pitch,
                              static_cast<std::byte*>(from.first) + run * from.pitch, bytes, kind,
                              stream(queue)),
              "copying");
  }

  void launch(Queue queue, const detail::DeviceEntry& entry, void* closure,
              void* const* views) override {
    call_kernel(contexts_[queue], entry, closure, views);
  }

  void begin_range(std::string_view name, Origin origin) override {
    nvtxRangePushA(detail::label_of(name, origin).c_str());
  }
  void end_range() noexcept override { nvtxRangePop(); }

  std::unique_ptr<detail::Sequence> make_sequence() override {
    return make_graph(index_, [this](Queue queue) { return stream(queue); });
  }

  Event record(Queue queue) override {
    const OnDevice current(index_);
    if (spare_events_.empty()) spare_events_.push_back(make_event().release());
    cudaEvent_t event = spare_events_.back();
    require(cudaEventRecord(event, stream(queue)), "recording an event");
    spare_events_.pop_back();
    if (queue == detail::upload_queue) uploads_->note_recorded(event);
    if (queue == detail::download_queue) downloads_->note_recorded(event);
    return event;
  }

  Event record_time(Queue queue) override {
    const OnDevice current(index_);
    if (spare_timers_.empty()) {
      OwnedEvent made = make_event(cudaEventDefault);
      cudaEvent_t key = made.get();
      timers_.emplace(key, std::move(made));
      spare_timers_.push_back(key);
    }
    cudaEvent_t timer = spare_timers_.back();
    require(cudaEventRecord(timer, stream(queue)), "recording an event");
    spare_timers_.pop_back();
    return timer;
  }

  std::chrono::nanoseconds between(Event start, Event end) override {
    const OnDevice current(index_);
    float milliseconds = 0;
    require(cudaEventElapsedTime(&milliseconds, static_cast<cudaEvent_t>(start),
                                 static_cast<cudaEvent_t>(end)),
            "reading a timer");
    return std::chrono::nanoseconds(std::llround(milliseconds * 1e6));
  }

  void wait(Queue queue, Event event) override {
    const OnDevice current(index_);
    require(cudaStreamWaitEvent(stream(queue), static_cast<cudaEvent_t>(event)),
            "ordering streams");
  }

  bool finished(Event event) override {
    const OnDevice current(index_);
    const cudaError_t status = cudaEventQuery(static_cast<cudaEvent_t>(event));
    if (status == cudaErrorNotReady) return false;
    require(status, "running its work");
    uploads_->note_finished(static_cast<cudaEvent_t>(event));
    downloads_->note_finished(static_cast<cudaEvent_t>(event));
    return true;
  }

  void recycle(Event event) noexcept override {
    (timers_.contains(event) ? spare_timers_ : spare_events_)
        .push_back(static_cast<cudaEvent_t>(event));
  }

 private:
  [[nodiscard]] cudaStream_t stream(Queue queue) const { return streams_[queue].get(); }

  int index_;
  std::optional<OnDevice> ending_;  ///< For the destructors of all that follows.
  Pool pool_;
  std::array<Stream, detail::queue_count> streams_;
  Stream allocator_;
  std::vector<Context> contexts_;
  std::optional<Copier> uploads_;
  std::optional<Copier> downloads_;
  std::vector<cudaEvent_t> spare_events_;
  std::unordered_map<Event, OwnedEvent> timers_;  ///< A trace has two out for each kernel.
  std::vector<cudaEvent_t> spare_timers_;
};

}  // namespace

std::unique_ptr<detail::Device> open_device(int index) {
  return std::make_unique<CudaDevice>(index);
}

}  // namespace plait::cuda
