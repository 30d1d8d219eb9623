// Kernels from OpenCL C.
#include "source/module.hpp"

#include <algorithm>
#include <mutex>
#include <span>
#include <vector>

#include "opencl/hardware.hpp"

namespace plait::opencl {
namespace {

const char* address_at(const detail::Arguments& arguments, std::size_t i) {
  return *static_cast<const char* const*>(arguments.value(i));
}

/// Ending each array where the next begins keeps the buffers of one handle from overlapping.
std::size_t room_before_next(std::span<const char* const> sorted, const char* address) {
  const auto next = std::ranges::upper_bound(sorted, address);
  return next == sorted.end() ? SIZE_MAX : static_cast<std::size_t>(*next - address);
}

class OpenClFunction final : public detail::Function {
 public:
  OpenClFunction(cl::Kernel kernel, int device) : kernel_(std::move(kernel)), device_(device) {}

  [[nodiscard]] detail::Signature signature() const override {
    std::size_t largest_group = 0;
    check(kernel_.getWorkGroupInfo(device_at(device_), CL_KERNEL_WORK_GROUP_SIZE, &largest_group),
          "asking for the work-group size");
    std::vector<detail::Parameter> parameters(info<CL_KERNEL_NUM_ARGS>(kernel_));
    for (cl_uint i = 0; i < parameters.size(); ++i) {
      cl_kernel_arg_address_qualifier space = 0;
      if (kernel_.getArgInfo(i, CL_KERNEL_ARG_ADDRESS_QUALIFIER, &space) != CL_SUCCESS) continue;
      if (space == CL_KERNEL_ARG_ADDRESS_LOCAL)
        throw Error("no argument fits " + declaration(i) +
                    "; declare the __local array inside the kernel");
      parameters[i] = {.is_pointer = space != CL_KERNEL_ARG_ADDRESS_PRIVATE,
                       .declaration = declaration(i)};
    }
    detail::Signature signature{std::move(parameters), largest_group};
    check(kernel_.getWorkGroupInfo(device_at(device_), CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                                   &signature.required_group),
          "asking for the work-group size");
    std::copy_n(info<CL_DEVICE_MAX_WORK_ITEM_SIZES>(device_at(device_)).begin(), 3,
                signature.largest_sides.begin());
    return signature;
  }

  void launch(void* erased, const detail::Shape& shape,
              const detail::Arguments& arguments) override {
    const Context& context = *static_cast<Context*>(erased);
    std::array<std::size_t, 3> items{};
    for (std::size_t d = 0; d < items.size(); ++d) items[d] = shape.groups[d] * shape.group[d];

    // The arguments belong to the kernel object until the launch has copied them.
    const std::lock_guard lock(mutex_);
    addresses_.clear();
    for (std::size_t i = 0; i < arguments.size(); ++i)
      if (arguments.slot(i).is_pointer) addresses_.push_back(address_at(arguments, i));
    std::ranges::sort(addresses_);
    for (cl_uint i = 0; i < arguments.size(); ++i) set(i, context, arguments);
    check(clEnqueueNDRangeKernel(context.queue(), kernel_(), shape.rank, nullptr, items.data(),
                                 shape.group.data(), 0, nullptr, nullptr),
          "launching");
  }

 private:
  [[nodiscard]] std::string declaration(cl_uint i) const {
    return kernel_.getArgInfo<CL_KERNEL_ARG_TYPE_NAME>(i) + ' ' +
           kernel_.getArgInfo<CL_KERNEL_ARG_NAME>(i);
  }

  void set(cl_uint i, const Context& context, const detail::Arguments& arguments) {
    const auto& slot = arguments.slot(i);
    const void* value = arguments.value(i);
    cl_mem buffer = nullptr;
    if (slot.is_pointer) {
      const char* const address = address_at(arguments, i);
      buffer = context.buffer(address, room_before_next(addresses_, address));
      value = &buffer;
    }
    const cl_int status = kernel_.setArg(i, slot.bytes, value);
    if (status == CL_SUCCESS) return;
    const std::string what = "parameter " + std::to_string(i + 1) + " (" + declaration(i) +
                             ") does not take the " + std::to_string(slot.bytes) +
                             " bytes that the task gives";
    check(status, what.c_str());
  }

  cl::Kernel kernel_;
  int device_;
  std::mutex mutex_;
  std::vector<const char*> addresses_;  ///< Those of the launch in hand, in ascending order.
};

class OpenClModule final : public detail::Module {
 public:
  OpenClModule(const detail::Source& source, int device)
      : program_(
            make<cl::Program>("reading the source", context_at(device), source.text + '\n', false)),
        device_(device) {
    const std::string options = "-cl-kernel-arg-info " + source.options;
    const cl_int status = program_.build({device_at(device)}, options.c_str());
    if (status == CL_SUCCESS) return;
    const std::string log = program_.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device_at(device));
    if (status == CL_BUILD_PROGRAM_FAILURE) throw Error('\n' + log);
    check(status, (log + " with the options '" + source.options + "'").c_str());
  }

  std::unique_ptr<detail::Function> find(const std::string& name) override {
    cl_int status = CL_SUCCESS;
    cl::Kernel kernel(program_, name.c_str(), &status);
    if (status == CL_INVALID_KERNEL_NAME)
      throw Error("the source has no such kernel; it has [" +
                  program_.getInfo<CL_PROGRAM_KERNEL_NAMES>() +
                  "]. The name of a built-in function, such as dot, cannot be a kernel's");
    check(status, "creating the kernel");
    return std::make_unique<OpenClFunction>(std::move(kernel), device_);
  }

 private:
  cl::Program program_;
  int device_;
};

}  // namespace
}  // namespace plait::opencl

std::unique_ptr<plait::detail::Module> plait::detail::build_opencl(const Source& source,
                                                                   int device) {
  return std::make_unique<opencl::OpenClModule>(source, device);
}
