#include "tasks/kernel.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/memory.hpp"
#include "base/state.hpp"
#include "contexts/context.hpp"
#include "data/access.hpp"
#include "runtime/core.hpp"
#include "tasks/checking.hpp"
#include "tasks/codelet.hpp"
#include "tasks/job.hpp"
#include "tasks/route.hpp"
#include "tasks/transactions.hpp"
#include "tasks/waits.hpp"
#include "workers/gangs.hpp"
#include "workers/identity.hpp"

namespace plait::starpu {
namespace {

constexpr const char* a_kernel = "a kernel";

bool has_own_buffers(const Closure& closure, starpu_worker_archtype type) {
  return closure.needs_care || type == STARPU_OPENCL_WORKER;
}

void put_buffers_back(const Closure& closure, starpu_worker_archtype type) {
  if (type != STARPU_CPU_WORKER && has_own_buffers(closure, type)) after_device_kernel();
}

void** buffers_of(const Closure& closure, void* const* views, starpu_worker_archtype type) {
  if (!has_own_buffers(closure, type)) return const_cast<void**>(views);
  return buffers_for(views, closure.buffer_count, starpu_worker_get_local_memory_node());
}

bool is_synchronous(const starpu_codelet& cl, starpu_worker_archtype type,
                    unsigned implementation) {
  return (type == STARPU_CUDA_WORKER ? cl.cuda_flags : cl.opencl_flags)[implementation] == 0;
}

/// The core has only enqueued a task's inputs, and a synchronous function may use any stream. A
/// kernel that is timed from the host needs an empty queue on both sides.
void drain(starpu_worker_archtype type, void* context) {
  if (type != STARPU_CPU_WORKER) started->kinds[type].drain(context);
}

/// On a device, enqueued work may read the argument until the task is done.
void free_argument(void* erased) {
  auto& closure = *static_cast<Closure*>(erased);
  if (std::exchange(closure.frees_argument, false)) std::free(closure.argument);
}

template <bool IsChecked = false>
[[gnu::always_inline]] inline void run_bare(Closure& closure, void* const* views,
                                            starpu_worker_archtype type, void* context) {
  const unsigned implementation = first_implementation(*closure.cl, type);
  if (type != STARPU_CPU_WORKER && is_synchronous(*closure.cl, type, implementation))
    drain(type, context);
  Frame frame(nullptr, &closure);
  guarded(a_kernel, [&] {
    frame.buffers = buffers_of(closure, views, type);
    const auto call = [&] {
      functions_of(*closure.cl, type)[implementation](frame.buffers, closure.kernel_argument());
    };
    if constexpr (IsChecked)
      call_checked(detail::Executor::running(), views, false, call);
    else
      call();
    put_buffers_back(closure, type);
  });
  if (type == STARPU_CPU_WORKER && closure.frees_argument) free_argument(&closure);
}

bool is_bare(const Closure& closure) {
  return closure.job == nullptr && !is_dropping.load(std::memory_order_relaxed);
}

/// Returns whether the kernel is to run.
bool take_up(Closure& closure) {
  if (closure.job == nullptr) return false;
  detail::Executor::running().flags |= detail::attended;
  return begin_run(closure);
}

[[gnu::noinline]] void run_job_on_cpu(Closure& closure, void* const* views) {
  if (!take_up(closure) || run_as_gang(closure, views)) return;
  KernelCall kernel{closure};
  kernel.check_if_asked();
  kernel.run(views);
}

template <bool IsChecked>
void run_on_cpu(void* erased, void* const* views) {
  auto& closure = *static_cast<Closure*>(erased);
  if (is_bare(closure)) [[likely]]
    run_bare<IsChecked>(closure, views, STARPU_CPU_WORKER, nullptr);
  else
    run_job_on_cpu(closure, views);
}

void run_on_device(starpu_worker_archtype type, Closure& closure, void* const* views,
                   void* context) {
  const ActingAs acting(started->kinds[type].enter(context));
  if (is_bare(closure)) {
    run_bare(closure, views, type, context);
  } else if (take_up(closure)) {
    KernelCall{closure, type, context}.run(views);
  }
  const Job* const job = closure.job;
  if (job != nullptr && !job->is_void &&
      (job->task->epilogue_callback_func != nullptr || job->keeps > 1))
    detail::Executor::running().flags |= detail::withheld;
}

template <starpu_worker_archtype Type>
constexpr detail::DeviceEntry entry_on{
    []() -> const Backend& { return *started->kinds[Type].backend; },
    [](void* closure, void* const* views, void* context) {
      run_on_device(Type, *static_cast<Closure*>(closure), views, context);
    }};
constexpr std::array device_entries{entry_on<STARPU_CUDA_WORKER>, entry_on<STARPU_OPENCL_WORKER>};

detail::Attendant& attendant_of(void* closure) { return *static_cast<Closure*>(closure)->job; }

/// The core skips a task whose data or device has failed. Whoever waits for its job would hang.
void require_run(void* closure) {
  if (static_cast<Closure*>(closure)->has_begun) return;
  const auto error = started->core.executor.failures.error();
  misuse("a task could not run", error ? error->what() : "it was cancelled");
}

template <std::size_t Size>
void copy_closure(void* to, void* from) {
  std::memcpy(to, from, Size);
}

void pack_closure(void* to, void* from) {
  const auto& full = static_cast<FullClosure&>(*static_cast<Closure*>(from));
  full.pack_into(static_cast<char*>((::new (to) Closure(full))->kernel_argument()));
}

template <std::size_t Row>
constexpr std::array<detail::TaskType, 8> types_of_row() noexcept {
  constexpr bool has_job = Row == value_rooms.size();
  constexpr std::size_t size = sizeof(Closure) + value_rooms[has_job ? 0 : Row];
  constexpr bool is_packed = size <= sizeof(Closure) + sizeof FullClosure::values;
  std::array<detail::TaskType, 8> types;
  for (unsigned kinds = 0; kinds < types.size(); ++kinds) {
    const std::size_t first = (kinds << 1 & STARPU_CUDA) != 0 ? 0 : 1;
    const std::size_t end = (kinds << 1 & STARPU_OPENCL) != 0 ? 2 : 1;
    types[kinds] = {.run = (kinds << 1 & STARPU_CPU) != 0 ? run_on_cpu<false> : nullptr,
                    .move = is_packed ? copy_closure<(is_packed ? size : 0)> : pack_closure,
                    .destroy = has_job       ? require_run
                               : first < end ? free_argument
                                             : nullptr,
                    .size = size,
                    .devices = std::span(device_entries).subspan(first, end - first),
                    .attendant = attendant_of,
                    .run_checked = run_on_cpu<true>};
  }
  return types;
}

}  // namespace

constinit const TaskTypes task_types = []<std::size_t... Row>(std::index_sequence<Row...>) {
  return TaskTypes{types_of_row<Row>()...};
}
(std::make_index_sequence<value_rooms.size() + 1>());

constinit thread_local Frame* Frame::current = nullptr;

void call_back(Job& job, int worker, void (*function)(void*), void* argument) {
  if (function == nullptr || is_dropping) return;
  const Frame frame(&job, nullptr);
  const ActingAs acting(worker);
  const MustNotBlock in_callback;
  guarded("a callback", [&] { function(argument); });
}

bool begin_run(Closure& closure) {
  Job& job = *closure.job;
  closure.has_begun = true;
  job.worker = starpu_worker_get_id();
  if (job.is_void || is_dropping) return false;
  starpu_task& task = *job.task;
  task.status = STARPU_TASK_RUNNING;
  if (task.possibly_parallel != 0) task.sched_ctx = team_led_by(job.worker, task.sched_ctx);
  call_back(job, job.worker, task.prologue_callback_func, task.prologue_callback_arg);
  call_back(job, job.worker, task.prologue_callback_pop_func, task.prologue_callback_pop_arg);
  return has_kernel(task) && (task.transaction == nullptr || task.transaction->epoch_runs != 0);
}

void KernelCall::check_if_asked() {
  if (started->core.checker && !closure.job->is_retry) node = &detail::Executor::running();
}

void KernelCall::run(void* const* views) {
  prepare(views);
  call();
  conclude();
}

void KernelCall::prepare(void* const* views) {
  checked_views = views;
  Job& job = *closure.job;
  starpu_task& task = *job.task;
  complete(*task.cl);
  if (!job.has_chosen_implementation)
    job.implementation = implementation_for(task, type, job.worker).value_or(0);
  if (functions_of(*task.cl, type)[job.implementation] == nullptr)
    misuse(a_kernel, describe(task.cl) + " no longer has a function for its worker");
  if (job.is_observed || is_synchronous(*task.cl, type, job.implementation)) drain(type, context);

  const std::size_t count = closure.buffer_count;
  if (count > STARPU_NMAXBUFS || task.dyn_handles != nullptr)
    task.dyn_interfaces = reallocate(task.dyn_interfaces, count);
  buffers = task.dyn_interfaces != nullptr ? task.dyn_interfaces : task.interfaces;
  if (job.is_retry) {
    // The task that it stands in for has brought the data to the host.
    for (std::size_t i = 0; i < count; ++i) buffers[i] = STARPU_TASK_GET_HANDLE(&task, i)->node;
    views = buffers;
  }
  void** const given = guarded(a_kernel, [&] { return buffers_of(closure, views, type); });
  if (given != buffers) std::copy_n(given, count, buffers);
  if (job.is_observed) job.observation.kernel_begins(task, job.worker);
}

void KernelCall::call(const Gang* gang, int rank) const {
  Job& job = *closure.job;
  Frame frame(&job, &closure);
  frame.gang = gang;
  frame.rank = rank;
  const auto function = functions_of(*job.task->cl, type)[job.implementation];
  guarded(a_kernel, [&] {
    const auto call = [&] { function(buffers, job.task->cl_arg); };
    if (node == nullptr)
      call();
    else
      call_checked(*node, checked_views,
                   gang != nullptr || job.task->prologue_callback_func != nullptr ||
                       job.task->prologue_callback_pop_func != nullptr,
                   call);
    put_buffers_back(closure, type);
  });
}

void KernelCall::conclude() const {
  Job& job = *closure.job;
  if (job.is_observed) {
    drain(type, context);
    job.observation.kernel_ends(*job.task, job.worker, job.implementation);
  }
  if (counts_runs)
    std::atomic_ref(job.task->cl->per_worker_stats[job.worker])
        .fetch_add(1, std::memory_order_relaxed);
}

}  // namespace plait::starpu
