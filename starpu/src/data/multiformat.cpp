// Data with one format on the CPU and another on devices. Both arrays travel together, and
// whichever side gets the data converts it just before its kernel.
#include "data/multiformat.hpp"

#include <algorithm>

#include "data/arrays.hpp"
#include "data/chores.hpp"
#include "data/nodes.hpp"
#include "data/reduction.hpp"

namespace plait::starpu {
namespace {

/// As in StarPU, CUDA and OpenCL are taken to share their format.
struct Formats {
  using Interface = starpu_multiformat_interface;
  static constexpr const char* letter = "F";
  static std::array<Array, 2> arrays(Interface& data) {
    return {{{static_cast<void*>(&data.cpu_ptr), data.nx * data.ops->cpu_elemsize},
             {static_cast<void*>(&data.cuda_ptr),
              data.nx * std::max(data.ops->cuda_elemsize, data.ops->opencl_elemsize)}}};
  }
  static void settle(Interface& data, unsigned /*node*/) { data.opencl_ptr = data.cuda_ptr; }
};

/// Outside the runtime, only the CPU's format counts.
struct Multiformat : Arrays<Formats> {
  static void enrol(starpu_data_handle_t handle, int home, void* given) {
    Arrays::enrol(handle, home, given);
    if (home < 0) return;
    void* const interface = starpu_data_get_interface_on_node(handle, home);
    const Array other = arrays(interface)[1];
    other.set(starpu_malloc_on_node_flags(home, other.bytes, 0));
    if (other.get() == 0) misuse("starpu_multiformat_data_register", "there is no memory left");
    Formats::settle(as(interface), home);
  }
  static void unregister(starpu_data_handle_t handle) {
    auto& data = static_cast<Datum&>(*handle);
    const int home = data.parent != nullptr ? STARPU_MAIN_RAM : data.home;
    if (home < 0) return;
    const Array other = arrays(data.interface_on(home))[1];
    starpu_free_on_node_flags(home, other.get(), other.bytes, 0);
  }
  static std::size_t size(void* interface) { return arrays(interface)[0].bytes; }
  static void pack(void* interface, unsigned node, std::uintptr_t buffer) {
    starpu_interface_copy(arrays(interface)[0].get(), 0, node, buffer, 0, node, size(interface),
                          nullptr);
  }
  static void peek(void* interface, unsigned node, std::uintptr_t buffer, std::size_t bytes) {
    require_packed_size(bytes, size(interface));
    starpu_interface_copy(buffer, 0, node, arrays(interface)[0].get(), 0, node, bytes, nullptr);
  }
};

constexpr starpu_data_interface_ops multiformat_operations() noexcept {
  starpu_data_interface_ops ops = operations_of<Multiformat>(STARPU_MULTIFORMAT_INTERFACE_ID,
                                                             sizeof(starpu_multiformat_interface),
                                                             "STARPU_MULTIFORMAT_INTERFACE");
  ops.unregister_data_handle = Multiformat::unregister;
  ops.is_multiformat = 1;
  ops.get_mf_ops = [](void* interface) { return Multiformat::as(interface).ops; };
  return ops;
}
constinit starpu_data_interface_ops operations = multiformat_operations();

}  // namespace

void convert(Datum& data, void* interface, unsigned memory_node) {
  const starpu_node_kind wanted = starpu_node_get_kind(memory_node);
  if (data.format == wanted) return;
  const starpu_node_kind before = std::exchange(data.format, wanted);
  if (before != STARPU_CPU_RAM && wanted != STARPU_CPU_RAM) return;
  const auto& formats = *data.ops->get_mf_ops(interface);
  starpu_codelet* const codelet = wanted == STARPU_CUDA_RAM     ? formats.cpu_to_cuda_cl
                                  : wanted == STARPU_OPENCL_RAM ? formats.cpu_to_opencl_cl
                                  : before == STARPU_CUDA_RAM   ? formats.cuda_to_cpu_cl
                                                                : formats.opencl_to_cpu_cl;
  const starpu_cpu_func_t function =
      first_function(codelet, starpu_memory_node_get_worker_archtype(wanted));
  if (function == nullptr)
    misuse("starpu_multiformat_data_register", "a conversion that a task needs has no function");
  if (wanted == STARPU_CPU_RAM) return call_on_host(function, &interface, nullptr);
  // Neither function need be asynchronous, so each finds its stream idle.
  Medium& medium = *starpu::memory_node(__func__, memory_node).medium;
  medium.finish_launch();
  function(&interface, nullptr);
  medium.finish_launch();
}

void submit_conversion(Datum& data) {
  if (data.ops->is_multiformat == 0) return;
  detail::Batch batch(*data.node->core);
  if (!data.has(unconverted)) return;
  data.set(unconverted, false);
  add_chore(batch, data, Mode::update,
            [&data] { convert(data, data.interface_on(STARPU_MAIN_RAM), STARPU_MAIN_RAM); });
}

}  // namespace plait::starpu

void starpu_multiformat_data_register(starpu_data_handle_t* handle, int home_node, void* ptr,
                                      uint32_t nobjects,
                                      starpu_multiformat_data_interface_ops* format_ops) {
  using namespace plait::starpu;
  if (format_ops == nullptr) misuse(__func__, "it needs the formats' operations");
  starpu_multiformat_interface data{
      STARPU_MULTIFORMAT_INTERFACE_ID, ptr, nullptr, nullptr, nullptr, nobjects, format_ops};
  register_data(__func__, handle, home_node, &data, &operations);
}
