// The Khronos C++ bindings, as this back end uses them: OpenCL 1.2, with status codes.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_TARGET_OPENCL_VERSION 120

#include "opencl/imports.hpp"

// The bindings are inline functions whose bodies depend on macros. A namespace of their own keeps
// the linker from mixing these with a program's, which may have other settings.
#define cl plait_cl
#include <CL/opencl.hpp>
#undef cl

#include <plait/opencl.hpp>

namespace plait::opencl {

namespace cl = ::plait_cl;

template <cl_uint Name, class Object>
auto info(const Object& object) {
  cl_int status = CL_SUCCESS;
  auto value = object.template getInfo<Name>(&status);
  check(status, "asking OpenCL for a property");
  return value;
}

/// Constructs an object of the bindings, or throws.
template <class Object, class... Args>
Object make(const char* what, const Args&... args) {
  cl_int status = CL_SUCCESS;
  Object object(args..., &status);
  check(status, what);
  return object;
}

}  // namespace plait::opencl
