#include "session.hpp"

#include <mutex>
#include <utility>

#include "base/state.hpp"
#include "mpi/clocks.hpp"
#include "mpi/library.hpp"
#include "reductions.hpp"

namespace plait::starpu::mpi {

Session* opened = nullptr;

Session::Session(detail::Core& runtime, detail::Courier& courier, MPI_Comm comm)
    : core(runtime),
      wire(detail::open_wire(comm, false)),
      channel(core.executor, *wire, [this](auto... /*message*/) { return is_closing_.load(); }),
      groups(comm),
      traffic(wire->size),
      courier_(courier) {
  courier_.add(channel);
  detail::align_traces(courier_, channel, *wire, core.tracer.get());
}

// A rank that is done listens until all are. So one that waits for it in vain is told.
void Session::close(const char* call) {
  wait_for_all(call);
  is_closing_ = true;
  poll_until([&] { return channel.is_idle(); });
  std::int64_t nothing = 0;
  courier_.run(
      [&] {
        channel.maximise({&nothing, 1});
      },
      [&] {
        if (channel.is_broken()) misuse(call, unmatched);
        return !channel.is_maximising();
      });
  courier_.run([&] { channel.close(); }, [&] { return channel.is_closed(); });
  courier_.remove(channel);
}

void Session::poll_until(const std::function<bool()>& condition) {
  const char* const call = "a call of StarPU-MPI";
  const std::function<bool()> unknown;
  auto blocked = guarded(call, [&] { return detail::BlockedCall(core, call, unknown); });
  core.executor.cpu.submitter.vacate();
  courier_.run([] {},
               [&] {
                 blocked.note_time();
                 return condition();
               });
}

void Session::poll_once() {
  core.executor.cpu.submitter.vacate();
  courier_.run([] {}, [] { return true; });
}

void Session::wait_for_all(const char* call) {
  require_may_block(call);
  if (callbacks.is_own_thread()) misuse(call, "it would wait for the callback that calls it");
  merge_all(call);
  // Callbacks may add tasks and messages, and those may have callbacks.
  for (std::uint64_t called = callbacks.drain();;) {
    guarded(call, [&] { core.waits.all(false); });
    if (const std::uint64_t before = std::exchange(called, callbacks.drain()); before == called)
      break;
  }
  // Unless the program may call MPI beside Plait, Plait has to be done with it.
  if (!wire->is_concurrent) poll_until([&] { return !courier_.is_expecting(); });
}

void Session::barrier(MPI_Comm comm) {
  MPI_Request request = MPI_REQUEST_NULL;
  poll_until([&] {
    if (request == MPI_REQUEST_NULL) MPI_Ibarrier(comm, &request);
    int done = 0;
    MPI_Test(&request, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

}  // namespace plait::starpu::mpi

using namespace plait::starpu::mpi;

int starpu_mpi_wait_for_all(MPI_Comm /*comm*/) {
  session(__func__).wait_for_all(__func__);
  return 0;
}

int starpu_mpi_barrier(MPI_Comm comm) {
  session(__func__).barrier(comm);
  return 0;
}
