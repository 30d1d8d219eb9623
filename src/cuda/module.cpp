// Kernels from CUDA C++ and PTX. The device is current in every call.
#include "source/module.hpp"

#include <cuda.h>

#include <plait/cuda_source.hpp>

#include "base/shared_library.hpp"
#include "cuda/calls.hpp"
#include "cuda/compiler.hpp"

namespace plait::cuda {
namespace {

struct DriverApi {
  [[nodiscard]] std::string text_of(CUresult status) const {
    const char* text = nullptr;
    cuGetErrorString(status, &text);
    return text != nullptr ? text : "CUDA error " + std::to_string(status);
  }
  void require(CUresult status, const char* what) const {
    if (status != CUDA_SUCCESS) throw Error(what + (": " + text_of(status)));
  }

  detail::SharedLibrary library{"libcuda.so.1"};
  PLAIT_IMPORT(cuFuncGetAttribute);
  PLAIT_IMPORT(cuGetErrorString);
  PLAIT_IMPORT(cuLaunchKernel);
  PLAIT_IMPORT(cuModuleGetFunction);
  PLAIT_IMPORT(cuModuleLoadDataEx);
  // Drivers have this from CUDA 12.4 on.
  using GetParamInfo = CUresult(CUfunction, std::size_t index, std::size_t* offset,
                                std::size_t* bytes);
  GetParamInfo* cuFuncGetParamInfo = library.find<GetParamInfo>("cuFuncGetParamInfo");
};

const DriverApi& api() {
  static const DriverApi instance;
  return instance;
}

class CudaFunction final : public detail::Function {
 public:
  explicit CudaFunction(CUfunction function) : function_(function) {}

  [[nodiscard]] detail::Signature signature() const override {
    int threads = 0;
    api().require(
        api().cuFuncGetAttribute(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function_),
        "asking for the block size");
    detail::Signature signature{.largest_group = static_cast<std::size_t>(threads)};
    if (api().cuFuncGetParamInfo == nullptr) return signature;

    auto& parameters = signature.parameters.emplace();
    for (std::size_t offset = 0, bytes = 0;;) {
      const CUresult status =
          api().cuFuncGetParamInfo(function_, parameters.size(), &offset, &bytes);
      if (status == CUDA_ERROR_INVALID_VALUE) return signature;  // Past the last one.
      api().require(status, "asking for the parameters");
      parameters.push_back({.bytes = bytes});
    }
  }

  void launch(void* context, const detail::Shape& shape,
              const detail::Arguments& arguments) override {
    constexpr std::array<std::size_t, 3> most_blocks{0x7fffffff, 0xffff, 0xffff};
    std::array<unsigned, 3> grid{};
    std::array<unsigned, 3> block{};
    for (std::size_t d = 0; d < grid.size(); ++d) {
      if (shape.groups[d] > most_blocks[d])
        throw Error("dimension " + std::to_string(d) + " needs " + std::to_string(shape.groups[d]) +
                    " blocks, but CUDA allows " + std::to_string(most_blocks[d]) +
                    "; give a Grid, and let the kernel loop");
      grid[d] = static_cast<unsigned>(shape.groups[d]);
      block[d] = static_cast<unsigned>(shape.group[d]);
    }
    std::array<void*, detail::Arguments::max_count> values;
    for (std::size_t i = 0; i < arguments.size(); ++i)
      values[i] = const_cast<void*>(arguments.value(i));
    api().require(api().cuLaunchKernel(function_, grid[0], grid[1], grid[2], block[0], block[1],
                                       block[2], 0, static_cast<Context*>(context)->stream(),
                                       arguments.size() == 0 ? nullptr : values.data(), nullptr),
                  "launching");
  }

 private:
  CUfunction function_;
};

/// The module stays loaded, as its source stays in the catalogue.
class CudaModule final : public detail::Module {
 public:
  explicit CudaModule(const std::string& image) {
    std::string log(16384, '\0');
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    const CUresult status = api().cuModuleLoadDataEx(&module_, image.c_str(), options.size(),
                                                     options.data(), values.data());
    if (status != CUDA_SUCCESS)
      throw Error(api().text_of(status) + '\n' + log.substr(0, log.find('\0')));
  }

  std::unique_ptr<detail::Function> find(const std::string& name) override {
    CUfunction function = nullptr;
    const CUresult status = api().cuModuleGetFunction(&function, module_, name.c_str());
    if (status == CUDA_ERROR_NOT_FOUND)
      throw Error("the source has no such kernel; in C++, declare it extern \"C\" __global__");
    api().require(status, "loading the kernel");
    return std::make_unique<CudaFunction>(function);
  }

 private:
  CUmodule module_ = nullptr;
};

int capability_of(int device) {
  const auto ask = [&](cudaDeviceAttr attribute) {
    int value = 0;
    require(cudaDeviceGetAttribute(&value, attribute, device), "asking for the architecture");
    return value;
  };
  return 10 * ask(cudaDevAttrComputeCapabilityMajor) + ask(cudaDevAttrComputeCapabilityMinor);
}

}  // namespace
}  // namespace plait::cuda

namespace plait::detail {

std::unique_ptr<Module> build_cuda(const Source& source, int device) {
  return std::make_unique<cuda::CudaModule>(cuda::compile(source, cuda::capability_of(device)));
}

std::unique_ptr<Module> build_ptx(const Source& source, int /*device*/) {
  if (!source.options.empty()) throw Error("PTX takes no options");
  return std::make_unique<cuda::CudaModule>(source.text);
}

}  // namespace plait::detail
