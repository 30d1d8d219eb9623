// A handle of each of CUDA's libraries for each CUDA worker.
#include <starpu_cublasLt.h>
#include <starpu_cublas_v2.h>
#include <starpu_cusolver.h>
#include <starpu_cusparse.h>

#include <memory>
#include <mutex>

#include <plait/cuda.hpp>

#include "base/shared_library.hpp"
#include "devices/workers.hpp"

namespace plait::starpu {
namespace {

/// How to get one kind of handle. The libraries all return 0 for success.
struct Recipe {
  const char* library;
  int version;
  const char* create;
  const char* set_stream;  ///< Null if it takes no stream.
  const char* destroy;

  [[nodiscard]] detail::SharedLibrary load() const {
    return detail::SharedLibrary(std::string("lib") + library + ".so." + std::to_string(version));
  }
};

constexpr Recipe cublas{"cublas", CUBLAS_VER_MAJOR, "cublasCreate_v2", "cublasSetStream_v2",
                        "cublasDestroy_v2"};
constexpr Recipe cublas_lt{"cublasLt", CUBLAS_VER_MAJOR, "cublasLtCreate", nullptr,
                           "cublasLtDestroy"};
constexpr Recipe cusparse{"cusparse", CUSPARSE_VER_MAJOR, "cusparseCreate", "cusparseSetStream",
                          "cusparseDestroy"};
constexpr Recipe cusolver_dn{"cusolver", CUSOLVER_VER_MAJOR, "cusolverDnCreate",
                             "cusolverDnSetStream", "cusolverDnDestroy"};
constexpr Recipe cusolver_sp{"cusolver", CUSOLVER_VER_MAJOR, "cusolverSpCreate",
                             "cusolverSpSetStream", "cusolverSpDestroy"};
constexpr Recipe cusolver_rf{"cusolver", CUSOLVER_VER_MAJOR, "cusolverRfCreate", nullptr,
                             "cusolverRfDestroy"};

template <class... Args>
void call_in(const detail::SharedLibrary& library, const char* function, Args... args) {
  const int status = library.get<int(Args...)>(function)(args...);
  if (status != 0) throw Error(std::string(function) + " gave status " + std::to_string(status));
}

/// It lives in the stream's context, so it goes with the device at the latest.
template <const Recipe& Kind>
struct Slot {
  explicit Slot(const cuda::Context& /*context*/) {}
  std::shared_ptr<void> handle;
};

template <const Recipe& Kind>
std::shared_ptr<void>& slot_of(const Stream& stream) {
  return static_cast<cuda::Context*>(stream.context)->local<Slot<Kind>>().handle;
}

std::shared_ptr<void> make_handle(const Recipe& recipe, cudaStream_t stream) {
  const detail::SharedLibrary library = recipe.load();
  void* made = nullptr;
  call_in(library, recipe.create, &made);
  std::shared_ptr<void> handle(made, library.get<int(void*)>(recipe.destroy));
  if (recipe.set_stream != nullptr) call_in(library, recipe.set_stream, made, stream);
  return handle;
}

template <const Recipe& Kind>
void* local_handle(const char* call) {
  auto& handle = slot_of<Kind>(local_stream(call, STARPU_CUDA_WORKER));
  if (!handle)
    handle = guarded(call, [] { return make_handle(Kind, starpu_cuda_get_local_stream()); });
  return handle.get();
}

std::mutex program_handles_mutex;

/// Never destroyed at exit, when CUDA may be gone.
template <const Recipe& Kind>
std::shared_ptr<void>& program_handle() {
  static auto& handle = *new std::shared_ptr<void>;
  return handle;
}

/// Programs ask cuSOLVER for the size of its workspace before they submit, so their own threads
/// share a handle too, on the default stream.
template <const Recipe& Kind>
void* solver_handle(const char* call) {
  if (starpu_cuda_worker_get_count() == 0) return nullptr;
  if (starpu_worker_get_id() >= 0) return local_handle<Kind>(call);
  const std::lock_guard lock(program_handles_mutex);
  auto& handle = program_handle<Kind>();
  if (!handle) handle = guarded(call, [] { return make_handle(Kind, nullptr); });
  return handle.get();
}

void on_each_gpu(const char* call, const std::function<void(const Stream&)>& body) {
  require_may_block(call);
  guarded(call, [&] { on_each_stream(STARPU_CUDA_WORKER, body); });
}

/// Legacy cuBLAS has one state for a device.
bool is_first_of_device(const Stream& stream) {
  return &stream == &stream_of_device("starpu_cublas_init", stream.type, stream.devid);
}

/// Spares the first task the making of the handle.
template <const Recipe& Kind>
void open_all(const char* call) {
  on_each_gpu(call, [&](const Stream&) { local_handle<Kind>(call); });
}

template <const Recipe&... Kinds>
void close_all(const char* call) {
  on_each_gpu(call, [](const Stream& stream) { (slot_of<Kinds>(stream).reset(), ...); });
  const std::lock_guard lock(program_handles_mutex);
  (program_handle<Kinds>().reset(), ...);
}

}  // namespace
}  // namespace plait::starpu

using namespace plait::starpu;

void starpu_cublas_init() {
  on_each_gpu(__func__, [](const Stream& stream) {
    if (!is_first_of_device(stream)) return;
    call_in(cublas.load(), "cublasInit");
    starpu_cublas_set_stream();
  });
  open_all<cublas>(__func__);
}

void starpu_cublas_set_stream() {
  guarded(__func__, [] {
    static const plait::detail::SharedLibrary library = cublas.load();
    call_in(library, "cublasSetKernelStream", starpu_cuda_get_local_stream());
  });
}

void starpu_cublas_shutdown() {
  close_all<cublas>(__func__);
  on_each_gpu(__func__, [](const Stream& stream) {
    if (is_first_of_device(stream)) cublas.load().get<int()>("cublasShutdown")();
  });
}

void starpu_cublasLt_init() { open_all<cublas_lt>(__func__); }
void starpu_cublasLt_shutdown() { close_all<cublas_lt>(__func__); }
void starpu_cusparse_init() { open_all<cusparse>(__func__); }
void starpu_cusparse_shutdown() { close_all<cusparse>(__func__); }
void starpu_cusolver_init() { open_all<cusolver_dn>(__func__); }
void starpu_cusolver_shutdown() { close_all<cusolver_dn, cusolver_sp, cusolver_rf>(__func__); }

cublasHandle_t starpu_cublas_get_local_handle() {
  return static_cast<cublasHandle_t>(local_handle<cublas>(__func__));
}
cublasLtHandle_t starpu_cublasLt_get_local_handle() {
  return static_cast<cublasLtHandle_t>(local_handle<cublas_lt>(__func__));
}
cusparseHandle_t starpu_cusparse_get_local_handle() {
  return static_cast<cusparseHandle_t>(local_handle<cusparse>(__func__));
}
cusolverDnHandle_t starpu_cusolverDn_get_local_handle() {
  return static_cast<cusolverDnHandle_t>(solver_handle<cusolver_dn>(__func__));
}
cusolverSpHandle_t starpu_cusolverSp_get_local_handle() {
  return static_cast<cusolverSpHandle_t>(solver_handle<cusolver_sp>(__func__));
}
cusolverRfHandle_t starpu_cusolverRf_get_local_handle() {
  return static_cast<cusolverRfHandle_t>(solver_handle<cusolver_rf>(__func__));
}

void starpu_cusolver_report_error(const char* func, const char* file, int line,
                                  cusolverStatus_t status) {
  plait_starpu_abort(func, file, line, "cuSOLVER", "status %d", static_cast<int>(status));
}
