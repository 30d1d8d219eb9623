#include <array>
#include <deque>
#include <vector>

#include "base/regions.hpp"
#include "device/device.hpp"
#include "opencl/buffers.hpp"
#include "opencl/hardware.hpp"

namespace plait::opencl {
namespace {

using detail::Event;
using detail::Queue;

/// A region of the host and its place in a buffer, as OpenCL's rectangular copies take them.
struct Transfer {
  Transfer(const Region& region, const Location& packed)
      : buffer(packed.buffer, true),
        origin{packed.offset + region.offset, 0, 0},
        size{region.bytes, region.count, 1},
        bytes(region.bytes * region.count),
        is_flat(detail::flattened(region).count == 1) {}

  cl::Buffer buffer;
  std::array<std::size_t, 3> origin;
  std::array<std::size_t, 3> size;
  std::size_t bytes;
  bool is_flat;
};

/// A driver may hold commands back until their queue is flushed. A compute queue is flushed when
/// one of its markers is first waited for or asked about, so one flush serves a batch of kernels.
class OpenClDevice final : public detail::Device {
 public:
  explicit OpenClDevice(int index) : index_(index), buffers_(index) {
    for (Lane& lane : lanes_) {
      lane.queue = make_queue(cl::QueueProperties::None);
      contexts_.emplace_back(index_, lane.queue(), buffers_);
    }
  }

  ~OpenClDevice() override { OpenClDevice::halt(); }

  void halt() noexcept override {
    for (const Lane& lane : lanes_) lane.queue.flush();
    for (const Lane& lane : lanes_) lane.queue.finish();
  }

  // With NVIDIA's driver, a timer adds 20 to 50 us to a kernel, and changing queues 20 us to a
  // launch. That must not pass for a slow launch, since more threads would only add to it.
  [[nodiscard]] detail::Pacing pacing() const override {
    return {.brief_kernel = std::chrono::microseconds(70),
            .slow_launch = std::chrono::microseconds(100)};
  }

  // OpenCL does not tell what other programs have taken.
  std::size_t free_memory() override { return info<CL_DEVICE_GLOBAL_MEM_SIZE>(device_at(index_)); }

  void* allocate(std::size_t bytes) override { return buffers_.allocate(bytes); }
  void release(void* memory) noexcept override { buffers_.release(memory); }

  void upload(const Region& from, void* packed) override {
    const Transfer t(from, buffers_.locate(packed));
    if (t.bytes == 0) return;
    const cl::CommandQueue& queue = lanes_[detail::upload_queue].queue;
    check(t.is_flat ? queue.enqueueWriteBuffer(t.buffer, CL_FALSE, t.origin[0], t.bytes, from.data)
                    : queue.enqueueWriteBufferRect(t.buffer, CL_FALSE, t.origin, {}, t.size,
                                                   from.bytes, 0, from.pitch, 0, from.data),
          "uploading");
  }

  void download(const void* packed, const Region& to) override {
    const Transfer t(to, buffers_.locate(packed));
    if (t.bytes == 0) return;
    void* const host = const_cast<void*>(to.data);
    const cl::CommandQueue& queue = lanes_[detail::download_queue].queue;
    check(t.is_flat ? queue.enqueueReadBuffer(t.buffer, CL_FALSE, t.origin[0], t.bytes, host)
                    : queue.enqueueReadBufferRect(t.buffer, CL_FALSE, t.origin, {}, t.size,
                                                  to.bytes, 0, to.pitch, 0, host),
          "downloading");
  }

  void copy(Queue queue, detail::Pitched from, detail::Pitched to, std::size_t bytes,
            std::size_t count) override {
    const Location source = buffers_.locate(from.first);
    const Location target = buffers_.locate(to.first);
    const cl::Buffer in(source.buffer, true);
    const cl::Buffer out(target.buffer, true);
    const auto origin = [](std::size_t offset, std::size_t pitch) {
      return std::array<std::size_t, 3>{offset % pitch, offset / pitch, 0};
    };
    const cl::CommandQueue& commands = lanes_[queue].queue;
    check(from.pitch == bytes && to.pitch == bytes
              ? commands.enqueueCopyBuffer(in, out, source.offset, target.offset, bytes * count)
              : commands.enqueueCopyBufferRect(in, out, origin(source.offset, from.pitch),
                                               origin(target.offset, to.pitch), {bytes, count, 1},
                                               from.pitch, 0, to.pitch, 0),
          "copying");
  }

  void launch(Queue queue, const detail::DeviceEntry& entry, void* closure,
              void* const* views) override {
    entry.run(closure, views, &contexts_[queue]);
  }

  Event record(Queue queue) override {
    if (spare_markers_.empty()) spare_markers_.push_back(&markers_.emplace_back());
    Marker& marker = *spare_markers_.back();
    Lane& lane = lanes_[queue];
    check(lane.queue.enqueueMarkerWithWaitList(nullptr, &marker.event), "recording an event");
    spare_markers_.pop_back();
    marker.lane = &lane;
    marker.number = ++lane.recorded;
    // Nobody may ask about a copy for long, yet it should be under way.
    if (queue < detail::first_compute_queue) send_off(marker);
    return &marker;
  }

  // Profiling is a property of a queue, and slows all its commands. So the time comes from a second
  // queue, and the first waits for that. It takes a real command: NVIDIA does not time markers.
  Event record_time(Queue queue) override {
    Lane& lane = lanes_[queue];
    if (lane.clock() == nullptr) {
      lane.dummy = make<cl::Buffer>("creating a timer", context_at(index_),
                                    cl_mem_flags{CL_MEM_READ_WRITE}, sizeof(cl_int), nullptr);
      lane.clock = make_queue(cl::QueueProperties::Profiling);
    }
    Marker& marker = *static_cast<Marker*>(record(queue));
    send_off(marker);
    const std::vector<cl::Event> reached{std::move(marker.event)};
    check(lane.clock.enqueueFillBuffer(lane.dummy, cl_int{0}, 0, sizeof(cl_int), &reached,
                                       &marker.event),
          "recording the time");
    check(lane.clock.flush(), "recording the time");
    wait(queue, &marker);
    return &marker;
  }

  std::chrono::nanoseconds between(Event start, Event end) override {
    const auto time = [](Event event) {
      cl_ulong stamp = 0;
      check(static_cast<Marker*>(event)->event.getProfilingInfo(CL_PROFILING_COMMAND_END, &stamp),
            "reading a timer");
      return std::chrono::nanoseconds(stamp);
    };
    return time(end) - time(start);
  }

  void wait(Queue queue, Event event) override {
    const Marker& marker = *static_cast<Marker*>(event);
    send_off(marker);
    awaited_.assign(1, marker.event);
    check(lanes_[queue].queue.enqueueBarrierWithWaitList(&awaited_), "ordering queues");
  }

  bool finished(Event event) override {
    const Marker& marker = *static_cast<Marker*>(event);
    // The core asks only about a queue's oldest marker; the work behind it must not wait for that.
    flush(*marker.lane);
    const cl_int status = info<CL_EVENT_COMMAND_EXECUTION_STATUS>(marker.event);
    if (status < 0) check(status, "running its work");
    // Only a wait promises that other queues see the results.
    if (status == CL_COMPLETE) check(marker.event.wait(), "running its work");
    return status == CL_COMPLETE;
  }

  void recycle(Event event) noexcept override {
    auto* const marker = static_cast<Marker*>(event);
    marker->event = cl::Event();
    spare_markers_.push_back(marker);
  }

 private:
  struct Lane {
    cl::CommandQueue queue;
    cl::CommandQueue clock;
    cl::Buffer dummy;
    std::uint64_t recorded = 0;  ///< Markers so far.
    std::uint64_t flushed = 0;   ///< Those of them that the device is sure to reach.
  };
  struct Marker {
    cl::Event event;
    Lane* lane = nullptr;
    std::uint64_t number = 0;
  };

  [[nodiscard]] cl::CommandQueue make_queue(cl::QueueProperties properties) const {
    return make<cl::CommandQueue>("creating a queue", context_at(index_), device_at(index_),
                                  properties);
  }

  static void flush(Lane& lane) {
    if (lane.flushed == lane.recorded) return;
    check(lane.queue.flush(), "flushing a queue");
    lane.flushed = lane.recorded;
  }

  static void send_off(const Marker& marker) {
    if (marker.number > marker.lane->flushed) flush(*marker.lane);
  }

  int index_;
  Buffers buffers_;
  std::array<Lane, detail::queue_count> lanes_;
  std::vector<Context> contexts_;
  std::deque<Marker> markers_;
  std::vector<Marker*> spare_markers_;
  std::vector<cl::Event> awaited_;
};

class OpenClBackend final : public Backend {
 public:
  [[nodiscard]] std::string name() const override { return "OpenCL"; }
  [[nodiscard]] BackendInfo probe() const override { return list_devices(); }
  [[nodiscard]] std::unique_ptr<detail::Device> open(int index) const override {
    return std::make_unique<OpenClDevice>(index);
  }
};

}  // namespace

const Backend& backend() {
  static const OpenClBackend instance;
  return instance;
}

}  // namespace plait::opencl
