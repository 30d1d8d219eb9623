// Names for OpenCL's status codes, which the API does not provide.
#include <string>
#include <utility>

#include <plait/error.hpp>
#include <plait/opencl.hpp>

#include "opencl/bindings.hpp"

namespace plait::opencl {
namespace {

#define PLAIT_NAMED(status) std::pair<int, const char*>(status, #status)
constexpr std::pair<int, const char*> names[] = {
    PLAIT_NAMED(CL_SUCCESS),
    PLAIT_NAMED(CL_DEVICE_NOT_FOUND),
    PLAIT_NAMED(CL_DEVICE_NOT_AVAILABLE),
    PLAIT_NAMED(CL_COMPILER_NOT_AVAILABLE),
    PLAIT_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
    PLAIT_NAMED(CL_OUT_OF_RESOURCES),
    PLAIT_NAMED(CL_OUT_OF_HOST_MEMORY),
    PLAIT_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
    PLAIT_NAMED(CL_MEM_COPY_OVERLAP),
    PLAIT_NAMED(CL_BUILD_PROGRAM_FAILURE),
    PLAIT_NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
    PLAIT_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
    PLAIT_NAMED(CL_INVALID_VALUE),
    PLAIT_NAMED(CL_INVALID_DEVICE),
    PLAIT_NAMED(CL_INVALID_CONTEXT),
    PLAIT_NAMED(CL_INVALID_COMMAND_QUEUE),
    PLAIT_NAMED(CL_INVALID_MEM_OBJECT),
    PLAIT_NAMED(CL_INVALID_BINARY),
    PLAIT_NAMED(CL_INVALID_BUILD_OPTIONS),
    PLAIT_NAMED(CL_INVALID_PROGRAM),
    PLAIT_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
    PLAIT_NAMED(CL_INVALID_KERNEL_NAME),
    PLAIT_NAMED(CL_INVALID_KERNEL),
    PLAIT_NAMED(CL_INVALID_ARG_INDEX),
    PLAIT_NAMED(CL_INVALID_ARG_VALUE),
    PLAIT_NAMED(CL_INVALID_ARG_SIZE),
    PLAIT_NAMED(CL_INVALID_KERNEL_ARGS),
    PLAIT_NAMED(CL_INVALID_WORK_DIMENSION),
    PLAIT_NAMED(CL_INVALID_WORK_GROUP_SIZE),
    PLAIT_NAMED(CL_INVALID_WORK_ITEM_SIZE),
    PLAIT_NAMED(CL_INVALID_EVENT_WAIT_LIST),
    PLAIT_NAMED(CL_INVALID_EVENT),
    PLAIT_NAMED(CL_INVALID_OPERATION),
    PLAIT_NAMED(CL_INVALID_BUFFER_SIZE),
    PLAIT_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
};
#undef PLAIT_NAMED

}  // namespace

const char* status_name(int status) {
  for (const auto& [known, name] : names)
    if (known == status) return name;
  return nullptr;
}

void check(int status, const char* what) {
  if (status == CL_SUCCESS) return;
  if (const char* name = status_name(status)) throw Error(std::string(what) + ": " + name);
  throw Error(std::string(what) + ": OpenCL error " + std::to_string(status));
}

}  // namespace plait::opencl
