#include "trace/session.hpp"

#include <pthread.h>
#include <unistd.h>

#include <filesystem>
#include <map>

#include "trace/device_clock.hpp"
#include "trace/plan.hpp"

namespace plait::detail::trace {
namespace {

constexpr std::size_t most_edges_in_record = 512;
static_assert(most_edges_in_record * 8 + 64 <= Log::longest_record &&
              longest_traced_name + 64 <= Log::longest_record);

struct ThisThread {
  const Session* employer = nullptr;  ///< For a CPU worker, as are the next two.
  Log* log = nullptr;
  std::uint64_t as_worker = 0;
  std::uint64_t code = 0;
};
constinit thread_local ThisThread own;

[[gnu::noinline]] std::uint64_t name_this_thread() {
  static std::atomic<std::uint64_t> count{0};
  std::array<char, 16> letters{};
  pthread_getname_np(pthread_self(), letters.data(), letters.size());
  const std::string_view name = letters.data();
  const ThreadKind kind = name == "plait-io"                              ? ThreadKind::io
                          : name == "plait-device" || name == "plait-mpi" ? ThreadKind::helper
                                                                          : ThreadKind::program;
  return own.code = thread_code(kind, ++count);
}

void note_thread(Log& log, std::uint64_t thread) {
  if (log.latest.thread == thread) return;
  Encoder out = log.begin();
  out.put(Record::thread, log.latest.thread = thread);
  log.commit(out);
}

Role role_of(const TaskNode& task, bool has_edges) {
  if (task.number != 0) return Role::program;
  const bool is_gate = task.has(light) && task.use_count == 0 && !has_edges;
  return task.has(held) || is_gate ? Role::by_hand : Role::runtime;
}

/// The sessions that are not closed, each with its process: a child of `fork` leaves them alone.
struct OpenSessions {
  std::recursive_mutex mutex;
  std::map<Session*, pid_t> all;
};

OpenSessions& open_sessions() {
  static auto& sessions = *new OpenSessions;
  return sessions;
}

// For a program that exits with a runtime still there. This comes after static destructors.
[[gnu::destructor]] void close_open_sessions() {
  OpenSessions& sessions = open_sessions();
  const std::lock_guard lock(sessions.mutex);
  for (const auto& [session, process] : std::map(sessions.all))
    if (process == getpid()) session->close();
}

}  // namespace

Session::Session(const std::string& path, unsigned workers)
    : facts_{std::filesystem::absolute(path), workers, this_thread()},
      file_(path, first_.system),
      spool_(facts_.path, workers),
      // Another machine's clock may have set the origin, and no time may lie before that.
      shift_(std::max(Duration{}, file_.origin() - first_.system)),
      submissions_(spool_.log(Spool::submissions)) {
  const std::lock_guard lock(open_sessions().mutex);
  open_sessions().all[this] = getpid();
}

void Session::close() noexcept {
  const std::lock_guard lock(open_sessions().mutex);
  if (open_sessions().all.erase(this) == 0 || !spool_.close()) return;
  try {
    const Duration offset = first_.system + shift_.load() - file_.origin();
    convert(spool_, facts_, TimeBase(first_, Moment::now(), offset), file_);
  } catch (const std::exception& error) {
    report_loss(error.what());
  }
  spool_.release();
}

inline std::uint64_t Session::this_thread() const {
  if (own.employer == this) return own.as_worker;
  return own.code != 0 ? own.code : name_this_thread();
}

void Session::adopt_worker(unsigned worker) {
  own = {this, &spool_.log(Spool::first_worker + worker), thread_code(ThreadKind::worker, worker)};
  note_thread(*own.log, own.as_worker);
}

template <class Fill>
[[gnu::noinline]] void Session::write_shared(Fill fill) {
  const std::uint64_t thread = this_thread();
  const std::lock_guard lock(shared_lock_);
  Log& log = spool_.log(Spool::shared);
  note_thread(log, thread);
  Encoder out = log.begin();
  fill(out, log.latest);
  log.commit(out);
}

template <class Fill>
[[gnu::always_inline]] inline void Session::write(Fill fill) {
  if (own.employer != this) return write_shared(fill);
  Log& log = *own.log;
  Encoder out = log.begin();
  fill(out, log.latest);
  log.commit(out);
}

// A thread that has moved to another core may see the counter a little behind.
inline void Session::put_stretch(Encoder& out, Latest& latest, Ticks start, Ticks end) const {
  const Ticks duration = std::max(start, end) - start;
  out.put_change(latest.time, start - first_.cycles);
  out.put(duration);
  latest.time += duration;
}

void Session::submitted(const TaskNode& task, TaskRef ref, std::span<const TaskRef> edges) {
  const Ticks time = ticks();
  Log& log = submissions_;
  note_thread(log, this_thread());
  const Role role = role_of(task, !edges.empty());
  const std::size_t slot = task.name_size != 0
                               ? names_.slot_for(std::string_view(task.name(), task.name_size), log)
                           : role == Role::runtime && task.use_count != 0
                               ? names_.slot_for(std::string_view("bookkeeping"), log)
                               : names_.slot_for(origin_of(task), log);
  const std::uint64_t id = id_of(ref);
  const auto begin = [&](Record kind, std::span<const TaskRef> some) {
    Encoder out = log.begin();
    out.put(kind, some.size());
    for (const TaskRef edge : some) out.put(id - id_of(edge));
    return out;
  };
  for (; edges.size() > most_edges_in_record; edges = edges.subspan(most_edges_in_record))
    log.commit(begin(Record::edges, edges.first(most_edges_in_record)));
  Encoder out = begin(Record::task, edges);
  out.put_change(log.latest.id, id);
  out.put_change(log.latest.time, time - first_.cycles);
  out.put(slot * 4 + static_cast<std::size_t>(role));
  log.commit(out);
}

void Session::depends(TaskRef task, TaskRef before) {
  write([=](Encoder& out, Latest& latest) {
    out.put(Record::link);
    out.put_change(latest.id, id_of(task));
    out.put(id_of(before));
  });
}

void Session::ran(TaskRef task, Ticks start) {
  write([this, task, start, end = ticks()](Encoder& out, Latest& latest) {
    out.put(Record::ran);
    out.put_change(latest.id, id_of(task));
    put_stretch(out, latest, start, end);
  });
}

void Session::stepped(TaskRef task, std::uint32_t step, Ticks start) {
  write([this, task, step, start, end = ticks()](Encoder& out, Latest& latest) {
    out.put(Record::step, step);
    out.put_change(latest.id, id_of(task));
    put_stretch(out, latest, start, end);
  });
}

void Session::ended(TaskRef task) {
  write([task, time = ticks() - first_.cycles](Encoder& out, Latest& latest) {
    out.put(Record::ended);
    out.put_change(latest.id, id_of(task));
    out.put_change(latest.time, time);
  });
}

Tracer::KeptSteps Session::keep(std::span<const Step> steps) {
  const std::string plan = encode_plan(steps);
  return {spool_.add(plan), plan.size()};
}

void Session::replays(TaskRef task, KeptSteps steps) {
  write([=](Encoder& out, Latest& latest) {
    out.put(Record::plan);
    out.put_change(latest.id, id_of(task));
    out.put(steps.offset);
    out.put(steps.size);
  });
}

void Session::exchanged(TaskRef task, const Message& message) {
  write([&, end = ticks()](Encoder& out, Latest& latest) {
    out.put(Record::message,
            static_cast<std::uint64_t>(message.peer) * 2 + (message.sends ? 1 : 0));
    out.put_change(latest.id, id_of(task));
    put_stretch(out, latest, message.start != 0 ? message.start : end, end);
    // Few enough bits for any reader of JSON.
    out.put(message.key >> 12);
    out.put(message.bytes);
  });
}

void Session::spent(Activity activity, Ticks start, std::size_t bytes) {
  write([&, end = ticks()](Encoder& out, Latest& latest) {
    out.put(Record::activity, static_cast<std::uint64_t>(activity));
    put_stretch(out, latest, start, end);
    out.put(bytes);
  });
}

// All in the shared log, where the device's name comes first.
std::unique_ptr<DeviceTracer> Session::watch(Timeline& device, const std::string& name) {
  const unsigned number = devices_++;
  write_shared([&](Encoder& out, Latest& /*latest*/) {
    out.put(Record::device, number);
    out.put(std::string_view(name).substr(0, longest_traced_name));
  });
  return std::make_unique<DeviceClock>(device, [this, number](const DeviceClock::Work& work) {
    write_shared([&](Encoder& out, Latest& /*latest*/) {
      out.put(work.task == no_task ? Record::copy : Record::kernel, number);
      out.put(work.queue);
      out.put(static_cast<std::uint64_t>((work.start - first_.steady).count()));
      out.put(static_cast<std::uint64_t>(work.time.count()));
      out.put(work.task == no_task ? work.bytes : id_of(work.task));
    });
  });
}

Duration Session::now() const {
  return first_.system + (Clock::now() - first_.steady) + shift_.load();
}

void Session::join(int rank, int ranks, Duration shift) {
  const std::lock_guard lock(open_sessions().mutex);
  shift_ = shift_.load() + shift;
  if (ranks <= facts_.ranks) return;
  facts_.rank = rank;
  facts_.ranks = ranks;
}

}  // namespace plait::detail::trace

namespace plait::detail {

std::unique_ptr<Tracer> Tracer::open(const std::string& path, unsigned workers) {
  return path.empty() ? nullptr : std::make_unique<trace::Session>(path, workers);
}

}  // namespace plait::detail
