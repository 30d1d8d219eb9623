// Turns events into tasks, slices and tracks. links.cpp then joins them.
#include "trace/reader.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <utility>

#include "common/descriptor.hpp"
#include "trace/events.hpp"
#include "trace/links.hpp"
#include "trace/text.hpp"

namespace plait::trace {
namespace {

Kind kind_of(std::string_view category, std::string_view name) {
  if (category == "task") return Kind::task;
  if (category == "runtime") return Kind::runtime;
  if (category == "slice") return Kind::slice;
  if (category == "empty") return Kind::empty;
  if (category == "release") return Kind::release;
  if (category == "message" && name == "send") return Kind::send;
  if (category == "message" && name == "receive") return Kind::receive;
  if (category == "wait") return name == "wait for ranks" ? Kind::wait_for_ranks : Kind::wait;
  if (category == "copy" && name == "upload") return Kind::upload;
  if (category == "copy" && name == "download") return Kind::download;
  if (category == "spill") return Kind::spill;
  throw Damage("'" + visible(name) + "' of category '" + visible(category) + "' is unknown");
}

constexpr std::array<std::string_view, 9> track_kinds{
    "program", "worker", "io", "helper", "queue", "copies", "messages", "spill", "runtime"};

class Reader {
 public:
  void read(const std::string& path);
  Trace finish();

 private:
  /// A runtime of the file in hand.
  struct Process {
    Index runtime = none;
    bool has_ended = false;
    std::uint64_t slices = 0;
    std::uint64_t promised = 0;
    std::unordered_map<std::uint64_t, Index> tracks;
    std::map<std::string, Index> units;
  };

  void take_metadata(const Event& event);
  void take_slice(const Event& event);
  void describe_track(const Event& event, Process& process);
  void check_whole(const std::string& path);
  Process& process_of(const Event& event);
  Index track_of(Process& process, std::uint64_t tid);
  Index name_of(const std::string& text);

  Trace trace_;
  Links links_;
  std::map<std::uint64_t, Process> processes_;
  std::unordered_map<std::string, Index> names_;
  std::optional<Time> origin_;
};

Reader::Process& Reader::process_of(const Event& event) {
  return processes_[event.whole(Event::pid)];
}

// A runtime that has only begun gets no place in the trace.
Index Reader::track_of(Process& process, std::uint64_t tid) {
  if (process.runtime == none) {
    process.runtime = static_cast<Index>(trace_.runtimes.size());
    trace_.runtimes.emplace_back();
  }
  const auto [entry, is_new] = process.tracks.try_emplace(tid, trace_.tracks.size());
  if (is_new) trace_.tracks.push_back({.name = {}, .runtime = process.runtime});
  return entry->second;
}

Index Reader::name_of(const std::string& text) {
  const auto [entry, is_new] = names_.try_emplace(text, trace_.names.size());
  if (is_new) trace_.names.push_back(visible(text));
  return entry->second;
}

void Reader::describe_track(const Event& event, Process& process) {
  Track& track = trace_.tracks[track_of(process, event.whole(Event::tid))];
  const std::string& kind = event.texts[Event::kind];
  track.name = visible(event.texts[Event::label]);
  if (std::ranges::count(track_kinds, kind) == 0)
    throw Damage("a thread is of the unknown kind '" + visible(kind) + "'");
  track.is_program = kind == "program";
  const bool is_device = kind == "queue" || kind == "copies";
  if (!is_device && kind != "worker" && kind != "io") return;

  const auto type = is_device      ? Unit::Type::device
                    : kind == "io" ? Unit::Type::io
                                   : Unit::Type::cpu;
  const std::string name = is_device      ? visible(event.texts[Event::device])
                           : kind == "io" ? "I/O"
                                          : "CPU";
  const auto [entry, is_new] = process.units.try_emplace(name, trace_.units.size());
  if (is_new) trace_.units.push_back({type, name, process.runtime});
  track.unit = entry->second;
  if (!is_device) ++trace_.units[track.unit].threads;
  if (type == Unit::Type::cpu) trace_.runtimes[process.runtime].cpu = track.unit;
}

void Reader::take_metadata(const Event& event) {
  const std::string& what = event.texts[Event::name];
  Process& process = process_of(event);
  const auto runtime = [&]() -> Runtime& {
    return trace_.runtimes[trace_.tracks[track_of(process, 1)].runtime];
  };
  if (what == "thread_name") {
    describe_track(event, process);
  } else if (what == "thread_sort_index") {
    const auto order = static_cast<double>(event.whole(Event::sort_index));
    trace_.tracks[track_of(process, event.whole(Event::tid))].order = order;
  } else if (what == "process_name") {
    runtime().name = visible(event.texts[Event::label]);
  } else if (what == "plait_end") {
    runtime().rank = static_cast<unsigned>(event.whole(Event::rank));
    runtime().ranks = static_cast<unsigned>(event.whole(Event::ranks));
    process.promised = event.whole(Event::slices);
    process.has_ended = true;
  }
}

void Reader::take_slice(const Event& event) {
  Process& process = process_of(event);
  ++process.slices;
  const Kind kind = kind_of(event.texts[Event::category], event.texts[Event::name]);
  const Index name = name_of(event.texts[Event::name]);
  const Index track = track_of(process, event.whole(Event::tid));
  const Time start = event.nanoseconds(Event::ts);
  const Time end = start + event.nanoseconds(Event::dur);
  if (kind >= Kind::slice) {
    if (kind == Kind::slice)
      links_.slices.emplace_back(trace_.slices.size(), event.whole(Event::id));
    const std::uint64_t bytes = kind >= Kind::upload ? event.whole(Event::bytes) : 0;
    trace_.slices.push_back({start, end, bytes, name, track, none, kind});
    return;
  }

  links_.edges.insert(links_.edges.end(), event.after.begin(), event.after.end());
  if (links_.edges.size() + 2 * trace_.tasks.size() >= none)
    throw std::runtime_error("a trace may have 4 billion tasks and dependencies at most");
  links_.ids.push_back(event.whole(Event::id));
  const Index submitter = track_of(process, event.has(Event::by) ? event.whole(Event::by) : 1);
  Task& task = trace_.tasks.emplace_back(Task{.start = start,
                                              .end = end,
                                              .submitted = event.nanoseconds(Event::submitted),
                                              .longest = end - start,
                                              .name = name,
                                              .track = track,
                                              .submitter = submitter,
                                              .edges_end = static_cast<Index>(links_.edges.size()),
                                              .kind = kind});
  if (kind != Kind::send && kind != Kind::receive) return;
  task.message = static_cast<Index>(trace_.messages.size());
  trace_.messages.push_back({event.whole(Event::bytes)});
  links_.keys.push_back(event.whole(Event::key));
}

void Reader::check_whole(const std::string& path) {
  const auto fail = [&](const std::string& why) { throw std::runtime_error(path + ": " + why); };
  std::size_t unwritten = 0;
  for (const auto& [pid, process] : processes_) {
    const std::string who = "runtime " + std::to_string(pid);
    if (process.runtime == none)
      ++unwritten;
    else if (!process.has_ended)
      fail("the trace is cut off: " + who + " stopped while writing it, as on a full disk");
    else if (process.slices != process.promised)
      fail("the trace is damaged: " + who + " wrote " + count_text(process.promised, "slice") +
           ", but the file has " + count_text(process.slices));
    else if (trace_.runtimes[process.runtime].cpu == none)
      fail("the trace is damaged: " + who + " has no CPU workers");
    for (const auto& [tid, track] : process.tracks)
      if (trace_.tracks[track].name.empty())
        fail("the trace is damaged: thread " + std::to_string(tid) + " of " + who + " has no name");
  }
  const std::string why = "its program still runs, was killed, or could not write";
  if (unwritten == processes_.size()) fail("the trace is cut off before its first task: " + why);
  if (unwritten != 0)
    trace_.warnings.push_back(path + ": " + std::to_string(unwritten) + " of " +
                              count_text(processes_.size(), "runtime") + " left no trace: " + why);
}

void Reader::read(const std::string& path) {
  const std::size_t tasks = trace_.tasks.size();
  const std::size_t slices = trace_.slices.size();
  processes_.clear();
  const Time origin = read_events(path, [&](const Event& event) {
    const std::string& phase = event.texts[Event::phase];
    if (phase.size() == 1 && phase[0] == 'X') take_slice(event);
    if (phase.size() == 1 && phase[0] == 'M') take_metadata(event);
  });
  check_whole(tool::input_name(path));

  if (!origin_) origin_ = origin;
  const Time shift = origin - *origin_;
  if (shift == 0) return;
  for (Task& task : std::span(trace_.tasks).subspan(tasks))
    for (Time* const time : {&task.start, &task.end, &task.submitted}) *time += shift;
  for (Slice& slice : std::span(trace_.slices).subspan(slices))
    for (Time* const time : {&slice.start, &slice.end}) *time += shift;
}

Trace Reader::finish() {
  std::map<unsigned, std::set<unsigned>> ranks;
  for (const Runtime& runtime : trace_.runtimes) ranks[runtime.ranks].insert(runtime.rank);
  for (const auto& [count, present] : ranks)
    if (present.size() < count)
      trace_.warnings.push_back("only " + std::to_string(present.size()) + " of " +
                                count_text(count, "rank") +
                                " are here; where machines share no folder, give all their files");
  link(trace_, std::move(links_));
  return std::move(trace_);
}

}  // namespace

Trace read_trace(std::span<const std::string> paths) {
  Reader reader;
  for (const std::string& path : paths) reader.read(path);
  return reader.finish();
}

}  // namespace plait::trace
