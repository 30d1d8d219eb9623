#include "base/thread.hpp"

#include <sys/resource.h>

#include <memory>
#include <system_error>

#include "base/cpu_count.hpp"

namespace plait::detail {
namespace {

bool is_unlimited(int resource) {
  rlimit limit{};
  return getrlimit(resource, &limit) == 0 && limit.rlim_cur == RLIM_INFINITY;
}

/// glibc gives a thread as much stack as the limit says, but only 2 MiB if there is no limit.
void size_stack(pthread_attr_t& attributes) {
  if (!is_unlimited(RLIMIT_STACK)) return;
  const std::size_t mebibytes = is_unlimited(RLIMIT_AS) && is_unlimited(RLIMIT_DATA) ? 64 : 8;
  pthread_attr_setstacksize(&attributes, mebibytes << 20);
}

thread_local bool is_ending = false;

/// `exit` destroys its caller's thread-local objects before any static one.
struct NoteEnd {
  ~NoteEnd() { is_ending = true; }
};

struct Start {
  const char* name;
  std::function<void()> body;
};

void* begin_thread(void* erased) noexcept {
  const std::unique_ptr<Start> start(static_cast<Start*>(erased));
  pthread_setname_np(pthread_self(), start->name);
  thread_local const NoteEnd note;
  start->body();
  return nullptr;
}

}  // namespace

bool Thread::caller_is_ending() { return is_ending; }

Thread::Thread(const char* name, std::function<void()> body) {
  auto start = std::make_unique<Start>(Start{name, std::move(body)});
  const std::optional<CpuMask> cpus = cpus_of_openmp();

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  size_stack(attributes);
  if (cpus) pthread_attr_setaffinity_np(&attributes, sizeof *cpus, cpus->data());
  pthread_t id{};
  const int error = pthread_create(&id, &attributes, begin_thread, start.get());
  pthread_attr_destroy(&attributes);
  if (error != 0) throw std::system_error(error, std::generic_category(), "cannot start a thread");
  static_cast<void>(start.release());  // NOLINT(bugprone-unused-return-value): the thread owns it.
  id_ = id;
}

}  // namespace plait::detail
