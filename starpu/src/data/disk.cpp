// Disks as memory nodes, and as swap space.
#include "data/disk.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <string_view>

#include <plait/error.hpp>

#include "base/environment.hpp"
#include "base/state.hpp"
#include "data/nodes.hpp"
#include "data/spill.hpp"

int starpu_disk_swap_node = -1;

namespace plait::starpu {
namespace {

std::mutex swap_mutex;
std::shared_ptr<detail::Spill> swap;
std::atomic<unsigned> swap_node{0};  ///< The disk that has it, or 0.

void* object(Runs runs) { return reinterpret_cast<void*>(runs.base); }

struct Disk final : Medium {
  Disk(const starpu_disk_ops& functions, void* plugged) : ops(functions), base(plugged) {}
  Disk(const Disk&) = delete;
  Disk& operator=(const Disk&) = delete;
  ~Disk() override { ops.unplug(base); }

  std::uintptr_t allocate(std::size_t bytes) override {
    return reinterpret_cast<std::uintptr_t>(ops.alloc(base, bytes));
  }
  void release(std::uintptr_t at, std::size_t bytes) override {
    ops.free(base, object({at}), bytes);
  }
  void read(Runs from, Runs host, std::size_t bytes, std::size_t count) override {
    transfer("read from", ops.read, from, host, bytes, count);
  }
  void write(Runs host, Runs to, std::size_t bytes, std::size_t count) override {
    transfer("write to", ops.write, to, host, bytes, count);
  }

  template <class Function>
  void transfer(const char* verb, Function function, Runs disk, Runs host, std::size_t bytes,
                std::size_t count) {
    for (std::size_t i = 0; i < count; ++i)
      check(verb, function(base, object(disk),
                           reinterpret_cast<void*>(host.base + host.offset + i * host.pitch),
                           static_cast<off_t>(disk.offset + i * disk.pitch), bytes));
  }
  static void check(const char* verb, int result) {
    if (result < 0)
      throw Error(std::string("cannot ") + verb +
                  " a disk: " + std::generic_category().message(-result));
  }

  const starpu_disk_ops& ops;
  void* base;
};

Disk& disk(const char* call, unsigned node) {
  const MemoryNode& found = memory_node(call, node);
  if (found.kind != STARPU_DISK_RAM) misuse(call, "node " + std::to_string(node) + " is no disk");
  return static_cast<Disk&>(*found.medium);
}

starpu_disk_ops* backend_named(std::string_view name) {
  if (name == "stdio") return &starpu_disk_stdio_ops;
  if (name == "unistd") return &starpu_disk_unistd_ops;
  if (name == "unistd_o_direct") return &starpu_disk_unistd_o_direct_ops;
  misuse("starpu_init", "STARPU_DISK_SWAP_BACKEND must be stdio, unistd or unistd_o_direct");
}

}  // namespace

std::shared_ptr<detail::Spill> swap_space() {
  if (swap_node == 0) return nullptr;
  const std::lock_guard lock(swap_mutex);
  return swap;
}

bool take_swap_space(std::size_t bytes) {
  return swap_node != 0 && starpu_memory_allocate(swap_node, bytes, 0) == 0;
}

void give_back_swap_space(std::size_t bytes) {
  if (swap_node != 0) starpu_memory_deallocate(swap_node, bytes);
}

void start_disks() {
  const char* const directory = text_from("STARPU_DISK_SWAP");
  if (directory == nullptr) return;
  const char* const backend = text_from("STARPU_DISK_SWAP_BACKEND");
  const auto megabytes = number_from("STARPU_DISK_SWAP_SIZE");
  starpu_disk_swap_node = starpu_disk_register(
      backend_named(backend == nullptr ? "unistd" : backend), const_cast<char*>(directory),
      megabytes > 0 ? starpu_ssize_t{*megabytes} << 20 : -1);
  if (starpu_disk_swap_node < 0)
    misuse("starpu_init",
           "cannot keep files in '" + std::string(directory) + "', which STARPU_DISK_SWAP names");
}

void stop_disks() {
  const std::lock_guard lock(swap_mutex);
  swap_node = 0;
  swap = nullptr;
  starpu_disk_swap_node = -1;
}

void* read_whole(unsigned node, void* object, std::size_t& bytes) {
  Disk& from = disk("starpu_data_acquire", node);
  void* memory = nullptr;
  Disk::check("read from", from.ops.full_read(from.base, object, &memory, &bytes, STARPU_MAIN_RAM));
  return memory;
}

void write_whole(unsigned node, void* object, void* memory, std::size_t bytes) {
  Disk& to = disk("starpu_data_unregister", node);
  Disk::check("write to", to.ops.full_write(to.base, object, memory, bytes));
}

}  // namespace plait::starpu

using namespace plait::starpu;

int starpu_disk_register(starpu_disk_ops* func, void* parameter, starpu_ssize_t size) {
  if (func == nullptr || func->plug == nullptr) misuse(__func__, "the disk has no functions");
  if (size >= 0 && size < STARPU_DISK_SIZE_MIN)
    misuse(__func__, "a disk has at least STARPU_DISK_SIZE_MIN bytes");
  void* const base = func->plug(parameter, size);
  if (base == nullptr) return -ENOENT;
  return guarded(__func__, [&] {
    const unsigned node = add_node(STARPU_DISK_RAM, std::make_unique<Disk>(*func, base), size);
    const starpu_ssize_t limit = starpu_memory_get_total(STARPU_MAIN_RAM);
    const std::lock_guard lock(swap_mutex);
    if (!swap && limit >= 0 && func->plug == starpu_disk_unistd_ops.plug) {
      swap = std::make_shared<plait::detail::Spill>(static_cast<const char*>(parameter), limit,
                                                    started->tracer);
      swap_node = node;
    }
    return static_cast<int>(node);
  });
}

void* starpu_disk_open(unsigned node, void* pos, size_t size) {
  Disk& on = disk(__func__, node);
  return on.ops.open(on.base, pos, size);
}

void starpu_disk_close(unsigned node, void* obj, size_t size) {
  Disk& on = disk(__func__, node);
  on.ops.close(on.base, obj, size);
}
