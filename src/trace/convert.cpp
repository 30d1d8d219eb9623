// Goes through the submissions in order, and writes each with what became of it.
#include "trace/convert.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <map>
#include <optional>
#include <vector>

#include "trace/json_text.hpp"
#include "trace/outcomes.hpp"
#include "trace/plan.hpp"

namespace plait::detail::trace {
namespace {

// An arrow takes more text than a task, and most tasks have several. `after` is always complete.
constexpr std::uint64_t most_arrows = 100'000;
constexpr std::size_t most_plans = 64;
// The steps of replays are numbered from here, above any task.
constexpr std::uint64_t first_step_id = 1'000'000'000'000;

class TaskWriter {
 public:
  TaskWriter(const Spool& spool, const RuntimeFacts& facts, const TimeBase& time, EventWriter& out)
      : spool_(spool),
        time_(time),
        out_(out),
        tracks_(out, facts.first_thread, facts.workers),
        outcomes_(facts.path, spool, time, tracks_, out) {}

  void read(Decoder& in);

 private:
  void write_submission(Role role, std::string_view name);
  void write_replay(const Fact& main, const Fact& plan, std::string_view name);
  void write_message(const Fact& main, const Fact& message);
  /// Leaves the event open, and `after_` as it is.
  void begin_task(std::string_view category, std::string_view name, std::uint64_t id,
                  const Stretch& where);
  void write_slice(std::string_view name, std::uint64_t id, const Stretch& where);
  void draw_arrow(const Stretch& from, const Stretch& to);
  void draw_arrows(const Stretch& to);
  const Plan& plan_at(const Fact& where);

  Stretch instant(std::int64_t time) { return {time, time, tracks_.of_runtime()}; }
  Stretch stretch_of(const Fact& main) {
    return main.kind == Fact::Kind::ran ? main.stretch() : instant(main.second);
  }

  const Spool& spool_;
  const TimeBase& time_;
  EventWriter& out_;
  Tracks tracks_;
  Outcomes outcomes_;

  std::array<std::string, name_slots> names_;
  std::map<std::int64_t, Plan> plans_;
  std::vector<Stretch> steps_;
  std::uint64_t next_step_id_ = first_step_id;
  std::uint64_t arrows_ = 0;

  // Of the task in hand.
  Latest latest_;
  std::int64_t submitted_ = 0;
  std::uint32_t submitter_ = Tracks::first;
  std::vector<std::uint64_t> after_;
};

void TaskWriter::read(Decoder& in) {
  const auto [kind, n] = in.head();
  if (kind == Record::thread) {
    submitter_ = tracks_.of_thread(n);
  } else if (kind == Record::name) {
    names_.at(n) = quoted(in.text());
  } else {
    for (std::uint64_t i = 0; i < n; ++i) after_.push_back(in.number());
    if (kind == Record::edges) return;
    const std::uint64_t id = in.changed(latest_.id);
    submitted_ = time_.of_ticks(in.changed(latest_.time));
    for (std::uint64_t& edge : after_) edge = id - edge;
    const std::uint64_t label = in.number();
    write_submission(static_cast<Role>(label % 4), names_.at(label / 4));
    after_.clear();
  }
}

void TaskWriter::write_submission(Role role, std::string_view name) {
  const std::uint64_t id = latest_.id;
  const Fact main = outcomes_.main(id);
  std::optional<Fact> plan;
  std::optional<Fact> message;
  outcomes_.for_each_other(main, [&](const Fact& fact) {
    if (fact.kind == Fact::Kind::link) after_.push_back(static_cast<std::uint64_t>(fact.first));
    if (fact.kind == Fact::Kind::plan) plan = fact;
    if (fact.kind == Fact::Kind::message) message = fact;
  });
  std::ranges::sort(after_);
  after_.erase(std::unique(after_.begin(), after_.end()), after_.end());
  std::erase_if(after_, [&](std::uint64_t edge) { return edge == 0 || edge == id; });

  if (plan) return write_replay(main, *plan, name);
  if (message) return write_message(main, *message);

  const Stretch where = main.kind == Fact::Kind::none ? instant(submitted_) : stretch_of(main);
  if (role == Role::by_hand && main.kind != Fact::Kind::none) {
    begin_task("release", R"("release")", id, where);
  } else if (role != Role::program) {
    begin_task("runtime", name.empty() ? R"("join")" : name, id, where);
  } else {
    if (name.empty()) name = R"("unnamed")";
    begin_task(main.kind == Fact::Kind::ran ? "task" : "empty", name, id, where);
  }
  out_.end();
  draw_arrows(where);
  outcomes_.for_each_other(main, [&](const Fact& fact) {
    if (fact.kind == Fact::Kind::ran) write_slice(name, id, fact.stretch());
  });
}

void TaskWriter::write_message(const Fact& main, const Fact& message) {
  const bool sends = message.number % 2 != 0;
  const auto key = static_cast<std::uint64_t>(message.first);
  const Stretch where = main.stretch();
  begin_task("message", sends ? R"("send")" : R"("receive")", latest_.id, where);
  out_.number("peer", message.number / 2);
  out_.number("bytes", static_cast<std::uint64_t>(message.second));
  out_.number("key", key);
  out_.end();
  out_.arrow("message", key, sends, where.track, where.start);
  draw_arrows(where);
}

// The steps come after a task that stands for the start of the launch. The launch's own id goes to
// one that stands for its end, since that is what later tasks wait for.
void TaskWriter::write_replay(const Fact& main, const Fact& plan_fact, std::string_view name) {
  const Plan& plan = plan_at(plan_fact);
  steps_.assign(plan.steps.size(), {});
  const Stretch end = main.kind == Fact::Kind::none ? instant(submitted_) : stretch_of(main);
  Stretch start = end;
  outcomes_.for_each_other(main, [&](const Fact& fact) {
    if (fact.kind != Fact::Kind::step) return;
    steps_[fact.number] = fact.stretch();
    if (fact.first < start.start) start = instant(fact.first);
  });

  const std::uint64_t start_id = next_step_id_;
  const auto id_of_step = [&](std::size_t step) { return start_id + 1 + step; };
  next_step_id_ = id_of_step(steps_.size());
  begin_task("runtime", R"("launch")", start_id, start);
  out_.end();
  draw_arrows(start);

  std::vector<std::uint64_t> last;
  for (std::size_t index = 0; index < steps_.size(); ++index) {
    const Plan::Step& step = plan.steps[index];
    const bool has_run = steps_[index].track != 0;
    if (step.whole != index) {
      if (has_run) write_slice(plan.names[step.name], id_of_step(step.whole), steps_[index]);
      continue;
    }
    after_.assign(step.after.empty() ? 1 : 0, start_id);
    for (const std::uint32_t earlier : step.after) after_.push_back(id_of_step(earlier));
    const std::string_view category = step.name == 0 ? "runtime" : has_run ? "task" : "empty";
    begin_task(category, plan.names[step.name], id_of_step(index), has_run ? steps_[index] : end);
    out_.end();
    for (const std::uint32_t earlier : step.after) draw_arrow(steps_[earlier], steps_[index]);
    if (step.is_last) last.push_back(id_of_step(index));
  }
  after_.swap(last);
  begin_task("runtime", name, latest_.id, end);
  out_.end();
}

const Plan& TaskWriter::plan_at(const Fact& where) {
  if (const auto known = plans_.find(where.first); known != plans_.end()) return known->second;
  if (plans_.size() == most_plans) plans_.clear();
  std::vector<char> buffer;
  const Decoder in = spool_.read(static_cast<std::uint64_t>(where.first),
                                 static_cast<std::size_t>(where.second), buffer);
  return plans_.try_emplace(where.first, in).first->second;
}

void TaskWriter::begin_task(std::string_view category, std::string_view name, std::uint64_t id,
                            const Stretch& where) {
  out_.slice(category, name, where);
  out_.number("id", id);
  out_.time("submitted", submitted_);
  if (submitter_ != Tracks::first) out_.number("by", submitter_);
  out_.list("after", after_);
}

void TaskWriter::write_slice(std::string_view name, std::uint64_t id, const Stretch& where) {
  out_.slice("slice", name, where);
  out_.number("id", id);
  out_.end();
}

void TaskWriter::draw_arrow(const Stretch& from, const Stretch& to) {
  if (arrows_ == most_arrows || from.track == 0 || to.track == 0 || from.start >= to.start) return;
  const std::uint64_t id = std::uint64_t{out_.process()} << 20 | ++arrows_;
  out_.arrow("after", id, true, from.track, from.start);
  out_.arrow("after", id, false, to.track, to.start);
}

void TaskWriter::draw_arrows(const Stretch& to) {
  for (const std::uint64_t id : after_) {
    if (arrows_ == most_arrows) return;
    if (const Fact before = outcomes_.main(id); before.kind != Fact::Kind::none)
      draw_arrow(stretch_of(before), to);
  }
}

std::string title_of(const RuntimeFacts& facts, unsigned process) {
  std::string title = program_invocation_short_name;
  if (facts.ranks > 1) return title + ", rank " + std::to_string(facts.rank);
  return process == 1 ? title : title + ", runtime " + std::to_string(process);
}

}  // namespace

void convert(const Spool& spool, const RuntimeFacts& facts, const TimeBase& time,
             SharedFile& file) {
  EventWriter out(file);
  out.metadata("process_name");
  out.text("name", title_of(facts, file.process()));
  out.end();
  out.metadata("process_sort_index");
  out.number("sort_index", static_cast<std::uint64_t>(facts.rank));
  out.end();

  const auto writer = std::make_unique<TaskWriter>(spool, facts, time, out);
  spool.for_each_block(true, [&](std::uint32_t /*log*/, Decoder in) {
    while (!in.empty()) writer->read(in);
  });

  out.metadata("plait_end");
  out.number("rank", static_cast<std::uint64_t>(facts.rank));
  out.number("ranks", static_cast<std::uint64_t>(facts.ranks));
  out.number("slices", out.slices());
  out.end();
  out.flush();
}

}  // namespace plait::detail::trace
