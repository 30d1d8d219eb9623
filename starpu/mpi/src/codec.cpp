// A StarPU program cannot catch what a task throws, so whatever goes wrong here ends it.
#include "codec.hpp"

#include <algorithm>
#include <string>

#include "data/datum.hpp"
#include "data/dense.hpp"
#include "datatypes.hpp"
#include "message.hpp"
#include "session.hpp"

namespace plait::starpu::mpi {
namespace {

using detail::Run;
using detail::TaskNode;

const char* call_of(const TaskNode& task) {
  return message_of(task).sends ? "starpu_mpi_send" : "starpu_mpi_recv";
}

Datum& operand_of(const TaskNode& task) { return datum_of(task.use(0).node); }

[[noreturn]] void refuse_size(const TaskNode& task, std::size_t room) {
  const Message& message = message_of(task);
  misuse(call_of(task), "rank " + std::to_string(message.peer) + " sent " +
                            std::to_string(message.bytes) + " bytes, but " +
                            describe(operand_of(task)) + " holds " + std::to_string(room));
}

/// Any dense interface: its elements in order, straight from and to its memory.
class DenseCodec : public detail::Codec {
 public:
  std::size_t measure(TaskNode& task) const final {
    Message& message = message_of(task);
    guarded(call_of(task), [&] {
      operand_of(task).back();
      message.bytes = size_to_send(task);
    });
    opened->traffic.count_send(message.peer, message.bytes);
    return message.bytes;
  }

  void admit(TaskNode& task, std::size_t bytes) const final {
    message_of(task).bytes = bytes;
    guarded(call_of(task), [&] { operand_of(task).back(); });
    check_fit(task);
  }

  void ended(TaskNode& task) const final {
    const Message& message = message_of(task);
    if (message.channel->is_broken()) misuse(call_of(task), unmatched);
    if (message.packed != nullptr)
      starpu_free_on_node_flags(STARPU_MAIN_RAM, reinterpret_cast<std::uintptr_t>(message.packed),
                                message.packed_room, 0);
    detail::bump(opened->traffic.ended);
  }

 protected:
  ~DenseCodec() = default;

  virtual std::size_t size_to_send(TaskNode& task) const { return Codec::measure(task); }
  virtual void check_fit(TaskNode& task) const {
    if (const std::size_t room = Codec::measure(task); room != message_of(task).bytes)
      refuse_size(task, room);
  }
};

constexpr struct StridedCodec final : DenseCodec {
} strided_codec;

/// A variable or a vector is one run. As in MPI, it may receive less than it holds.
constexpr class FlatCodec final : public DenseCodec {
  static Run memory_of(const TaskNode& task) {
    const void* const view = task.use(0).node->host.data();
    if (id_of(view) == STARPU_VARIABLE_INTERFACE_ID) {
      const auto& variable = *static_cast<const starpu_variable_interface*>(view);
      return {reinterpret_cast<std::byte*>(variable.ptr), variable.elemsize};
    }
    const auto& vector = *static_cast<const starpu_vector_interface*>(view);
    return {reinterpret_cast<std::byte*>(vector.ptr), vector.nx * vector.elemsize};
  }

  std::size_t size_to_send(TaskNode& task) const override { return memory_of(task).size(); }
  void check_fit(TaskNode& task) const override {
    if (const std::size_t room = memory_of(task).size(); room < message_of(task).bytes)
      refuse_size(task, room);
  }
  std::vector<Run> runs(TaskNode& task) const override {
    return {memory_of(task).first(message_of(task).bytes)};
  }
  void write(TaskNode& task, std::byte* out) const override {
    std::ranges::copy(memory_of(task), out);
  }
  void read(TaskNode& task, std::span<const std::byte> in) const override {
    std::ranges::copy(in, memory_of(task).data());
  }
} flat_codec;

/// Any other interface: by its MPI datatype, or else by its own methods for packing.
constexpr class PackedCodec final : public DenseCodec {
  static std::byte* allocate(const TaskNode& task, std::size_t bytes) {
    const std::uintptr_t memory = starpu_malloc_on_node_flags(STARPU_MAIN_RAM, bytes, 0);
    if (memory == 0 && bytes != 0)
      misuse(call_of(task),
             "there is no room for a message of " + std::to_string(bytes) + " bytes");
    return reinterpret_cast<std::byte*>(memory);
  }

  [[noreturn]] static void refuse_interface(const TaskNode& task, const std::string& method) {
    misuse(call_of(task), "the interface of " + describe(operand_of(task)) +
                              " has no MPI datatype and no " + method);
  }

  std::size_t size_to_send(TaskNode& task) const override {
    Message& message = message_of(task);
    Datum& data = operand_of(task);
    if (const Datatype type(call_of(task), &data); type) {
      message.packed_room = type.packed_size();
      message.packed = allocate(task, message.packed_room);
      return type.pack({message.packed, message.packed_room});
    }
    if (data.ops->pack_data == nullptr) refuse_interface(task, "pack_data");
    void* packed = nullptr;
    starpu_ssize_t bytes = 0;
    data.ops->pack_data(&data, STARPU_MAIN_RAM, &packed, &bytes);
    if (bytes < 0 || (bytes > 0 && packed == nullptr))
      misuse(call_of(task), "pack_data has not packed " + describe(data));
    message.packed = static_cast<std::byte*>(packed);
    return message.packed_room = bytes;
  }
  void check_fit(TaskNode& /*task*/) const override {}

  std::vector<Run> runs(TaskNode& task) const override {
    const Message& message = message_of(task);
    if (!message.sends) return {};
    return {{message.packed, message.bytes}};
  }
  void write(TaskNode& task, std::byte* out) const override {
    std::copy_n(message_of(task).packed, message_of(task).bytes, out);
  }

  void read(TaskNode& task, std::span<const std::byte> in) const override {
    Datum& data = operand_of(task);
    if (const Datatype type(call_of(task), &data); type) {
      if (type.size() != in.size()) refuse_size(task, type.size());
      return type.unpack(in);
    }
    if (data.ops->peek_data == nullptr && data.ops->unpack_data == nullptr)
      refuse_interface(task, "unpack_data");
    // Either method may count on the alignment of an allocation, which a packet lacks.
    const bool is_aligned = reinterpret_cast<std::uintptr_t>(in.data()) % alignof(max_align_t) == 0;
    guarded(call_of(task), [&] {
      if (data.ops->peek_data != nullptr && (is_aligned || data.ops->unpack_data == nullptr))
        return data.ops->peek_data(&data, STARPU_MAIN_RAM, const_cast<std::byte*>(in.data()),
                                   in.size());
      std::byte* const copy = allocate(task, in.size());
      std::ranges::copy(in, copy);
      return data.ops->unpack_data(&data, STARPU_MAIN_RAM, copy, in.size());
    });
  }
} packed_codec;

}  // namespace

const detail::Codec& codec_for(const starpu_data_interface_ops& ops) {
  const bool is_built_in = ops.interfaceid < STARPU_MAX_INTERFACE_ID;
  if (!is_built_in || ops.interface_size > interface_room || !is_dense(ops)) return packed_codec;
  if (ops.interfaceid == STARPU_VARIABLE_INTERFACE_ID ||
      ops.interfaceid == STARPU_VECTOR_INTERFACE_ID)
    return flat_codec;
  return strided_codec;
}

}  // namespace plait::starpu::mpi
