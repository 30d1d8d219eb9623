#include "opencl/hardware.hpp"

#include <array>
#include <cstdio>
#include <deque>
#include <mutex>

#include "device/device.hpp"

namespace plait::opencl {
namespace {

// Only recent headers have these two extensions in full.
constexpr cl_device_info khr_pci_bus_info = 0x410F;
constexpr cl_device_info nv_pci_bus = 0x4008;
constexpr cl_device_info nv_pci_slot = 0x4009;
constexpr cl_device_info nv_pci_domain = 0x400A;

std::string bus_id_of(const cl::Device& device) {
  const std::string extensions = info<CL_DEVICE_EXTENSIONS>(device);
  const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };
  const auto ask = [&](cl_device_info name, auto& value) {
    return device.getInfo(name, &value) == CL_SUCCESS;
  };
  struct {
    cl_uint domain, bus, device, function;
  } pci{};
  if (has("cl_khr_pci_bus_info")) {
    if (!ask(khr_pci_bus_info, pci)) return {};
  } else if (has("cl_nv_device_attribute_query") && ask(nv_pci_domain, pci.domain) &&
             ask(nv_pci_bus, pci.bus) && ask(nv_pci_slot, pci.device)) {
    pci.device >>= 3;  // The slot's low bits are the function.
  } else {
    return {};
  }
  std::array<char, 32> text{};
  std::snprintf(text.data(), text.size(), "%04x:%02x:%02x", pci.domain, pci.bus, pci.device);
  return text.data();
}

bool is_unfit(const cl::Device& device) {
  return info<CL_DEVICE_AVAILABLE>(device) == CL_FALSE ||
         info<CL_DEVICE_VERSION>(device) < "OpenCL 1.2";
}

struct Unit {
  cl::Device device;
  DeviceInfo description;
  cl::Context context;
};

struct Hardware {
  Hardware() {
    std::vector<cl::Platform> platforms;
    try {
      cl::Platform::get(&platforms);
    } catch (const Error& error) {
      why_absent = std::string("no OpenCL loader is installed: ") + error.what();
      return;
    }
    why_absent = platforms.empty() ? "no OpenCL driver is installed"
                                   : "no driver has a device for OpenCL 1.2";
    for (const cl::Platform& platform : platforms) {
      // One broken driver must not hide the devices of the others.
      try {
        add_devices_of(platform);
      } catch (const Error& error) {
        why_absent = error.what();
      }
    }
    if (!units.empty()) why_absent.clear();
  }

  void add_devices_of(const cl::Platform& platform) {
    std::vector<cl::Device> devices;
    const cl_int status = platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    if (status != CL_DEVICE_NOT_FOUND) check(status, "listing a driver's devices");
    std::erase_if(devices, is_unfit);
    for (const cl::Device& device : devices)
      units.push_back(
          {device,
           {info<CL_DEVICE_NAME>(device), info<CL_DEVICE_GLOBAL_MEM_SIZE>(device),
            (info<CL_DEVICE_TYPE>(device) & CL_DEVICE_TYPE_CPU) != 0, bus_id_of(device)},
           {}});
  }

  std::deque<Unit> units;
  std::string why_absent;
  std::mutex contexts_mutex;
};

// Never destroyed: at exit the drivers may be gone already.
Hardware& hardware() {
  static Hardware& instance = *new Hardware;
  return instance;
}

Unit& unit_at(int index) { return hardware().units.at(static_cast<std::size_t>(index)); }

}  // namespace

BackendInfo list_devices() {
  BackendInfo found{backend().name(), {}, hardware().why_absent};
  for (const Unit& unit : hardware().units) found.devices.push_back(unit.description);
  return found;
}

const cl::Device& device_at(int index) { return unit_at(index).device; }

const cl::Context& context_at(int index) {
  Unit& unit = unit_at(index);
  const std::lock_guard lock(hardware().contexts_mutex);
  if (unit.context() == nullptr)
    unit.context = make<cl::Context>("starting the device", unit.device, nullptr, nullptr, nullptr);
  return unit.context;
}

_cl_context* Context::context() const { return context_at(device_)(); }
_cl_device_id* Context::device_id() const { return device_at(device_)(); }

}  // namespace plait::opencl
