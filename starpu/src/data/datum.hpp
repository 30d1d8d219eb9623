// All that stands behind a handle, beside the core's node.
#pragma once

#include <starpu.h>

#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/misuse.hpp"
#include "data/access.hpp"
#include "data/node.hpp"

namespace plait::detail {
struct Hold;
}

namespace plait::starpu {

class CodeletReducer;

/// The reasons for which an access needs more than a look at `quirks`.
enum Quirk : std::uint64_t {
  maybe_blank = 1 << 0,  ///< It may lack a value; the core knows.
  partitioned = 1 << 1,  ///< By starpu_data_partition.
  loose = 1 << 2,        ///< Sequential consistency is off.
  mirrored = 1 << 3,     ///< It has a write-through mask.
  boxed = 1 << 4,        ///< Its interface is not the core's view, but lies beside it.
  duplicated = 1 << 5,   ///< A read-only duplicate has its present value.
  read_only = 1 << 6,    ///< It is such a duplicate.
  pristine = 1 << 7,     ///< Its home is not main memory, and still has the value.
  unconverted = 1 << 8,  ///< A task may have left it in the format of a device.
  /// A count, from here up: one if it has no main memory, and one for each task that will free it.
  unbacked = 1 << 16,
};

/// Memory for one interface, of any type.
using InterfaceBytes = std::vector<std::max_align_t>;

/// An access of the program's that has been granted.
struct Held {
  std::shared_ptr<detail::Hold> hold;
  int node;
  bool writes;
  bool writes_through_at_release;
};

/// The core's node owns this, so it lasts until the handle's last task has ended.
class Datum final : public _starpu_data_state, public detail::Keepsake {
 public:
  Datum(starpu_data_interface_ops& operations, int home_node, Datum* whole);
  ~Datum() override { end(); }

  /// Runs the interface's clean-up and frees all memory. No task may be left.
  void end();
  [[nodiscard]] bool may_linger() const override { return is_plain(); }
  /// Whether no code of the program's and no limit is concerned with when it has memory.
  [[nodiscard]] bool is_plain() const;

  [[nodiscard]] bool has(std::uint64_t quirk) const {
    return (quirks.load(std::memory_order_acquire) & quirk) != 0;
  }
  void set(Quirk quirk, bool on = true) {
    if (has(quirk) != on) on ? quirks.fetch_or(quirk) : quirks.fetch_and(~quirk);
  }

  /// Outside main memory, this describes the program's own allocation if there is one, and
  /// otherwise only the shape. The core's copies on devices are not here.
  void* interface_on(unsigned memory_node);
  /// A copy of one of its interfaces, or zeros for null.
  [[nodiscard]] InterfaceBytes clone(const void* interface) const;
  /// Gives an ndim interface arrays that last as long as the handle.
  void keep_dimensions(void* interface);

  /// Makes sure that it has main memory. If its home is elsewhere, that gets the value from there.
  void back() {
    if (!has_memory()) allocate();
  }
  [[nodiscard]] bool has_memory() const { return backed_.load(std::memory_order_acquire); }
  /// The same, but true while `back` is still filling it.
  [[nodiscard]] bool is_allocated() {
    const std::lock_guard lock(mutex);
    return has_memory() || owns_memory_ || is_lent(STARPU_MAIN_RAM);
  }
  /// For reading its interface in main memory, which a task may be giving memory or freeing.
  [[nodiscard]] std::unique_lock<std::recursive_mutex> lock_if_unbacked() {
    return has(-unbacked) ? std::unique_lock(mutex) : std::unique_lock(mutex, std::defer_lock);
  }
  /// Says whether a task that calls `free_memory` must now be submitted.
  bool plan_to_free();
  void free_memory();
  /// Parts are about to point into its main memory.
  void back_for_good();

  /// The program gives it memory on a node.
  void lend(const char* call, unsigned memory_node);
  [[nodiscard]] bool is_lent(unsigned memory_node) const { return (lent_ >> memory_node & 1) != 0; }
  /// A visit has an allocation of the program's kind on another node. Visits may overlap.
  void begin_visit(unsigned memory_node, bool with_value);
  void end_visit(unsigned memory_node, bool with_value);
  [[nodiscard]] bool is_visiting(unsigned memory_node);
  /// Copies between main memory and that allocation.
  void transfer(unsigned from, unsigned to, bool in_launch = false);

  const int home;
  Datum* const parent;
  /// Guards what follows. A thread that has it takes no lock of the core.
  std::recursive_mutex mutex;

  std::vector<starpu_data_handle_t> children;  ///< From starpu_data_partition.
  std::vector<std::vector<starpu_data_handle_t>> plans;
  std::vector<Held> held;
  std::shared_ptr<const CodeletReducer> reducer;
  std::shared_ptr<detail::Spill> swap;

  /// An interface that was made for a private copy, or for a copy on a device.
  struct Built {
    std::uint64_t stamp = 0;
    InterfaceBytes interface;
  };
  std::map<std::pair<const detail::Node*, unsigned>, Built> built;

  starpu_node_kind format = STARPU_CPU_RAM;  ///< Of multiformat data, as tasks run.
  std::uint32_t write_through = 0;
  bool out_of_core = true;
  bool enrolled = false;
  std::atomic<bool> is_ending{false};
  std::atomic<bool> reads_home{false};  ///< An access needs the value that it started with.
  unsigned aliases = 0;                 ///< Further times that it was handed out as a duplicate.
  Datum* twin = nullptr;  ///< Its duplicate or its original, while their values are the same.
  std::vector<int> coordinates;
  void* user_data = nullptr;
  void* sched_data = nullptr;

 private:
  void allocate();
  void allocate_on(unsigned memory_node);
  [[nodiscard]] std::size_t stride() const;

  std::atomic<bool> backed_;
  bool owns_memory_ = false;
  bool keeps_memory_ = false;
  bool ended_ = false;
  std::atomic<std::uint32_t> lent_ = 0;
  std::vector<unsigned> visits_;  ///< A node for each.
  std::atomic<std::max_align_t*> interfaces_{nullptr};
  std::vector<std::vector<std::uint32_t>> dimensions_;
};

static_assert(STARPU_MAXNODES <= 32, "masks of nodes have 32 bits");

inline Datum& datum(const char* call, starpu_data_handle_t handle) {
  if (handle == nullptr) misuse(call, "the handle is null");
  return static_cast<Datum&>(*handle);
}

/// Every view ends with the address of its Datum.
inline constexpr std::size_t interface_room = max_view_bytes - sizeof(void*);

inline Datum& datum_of(const void* view) {
  void* address = nullptr;
  std::memcpy(static_cast<void*>(&address), static_cast<const std::byte*>(view) + interface_room,
              sizeof address);
  return *static_cast<Datum*>(address);
}

inline detail::ViewBytes empty_view(Datum& data) {
  detail::ViewBytes view{};
  const void* const address = &data;
  std::memcpy(view.data() + interface_room, static_cast<const void*>(&address), sizeof address);
  return view;
}

/// The name for messages.
std::string describe(const Datum& data);

void register_data(const char* call, starpu_data_handle_t* handle, int home, void* interface,
                   starpu_data_interface_ops* ops);
/// Once its interface is filled in.
void finish_enrolling(Datum& data);
/// Before a handle goes. Misuse if it still has parts.
void announce_end(const char* call, Datum& data);
/// Waits for all tasks on it, and brings its value to main memory in the CPU's format.
void bring_to_host(const char* call, Datum& data);

}  // namespace plait::starpu
