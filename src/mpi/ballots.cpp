// A wait in a cluster. Each rank waits for its own tasks; then the ranks compare the hashes of
// their steps, and learn whether a task has failed anywhere.
#include <algorithm>
#include <cstdio>
#include <cstring>

#include "mpi/cluster.hpp"

namespace plait::detail {
namespace {

constexpr std::size_t longest_text = 2048;

std::span<std::int64_t> fields_of(Ballot& ballot) {
  return {reinterpret_cast<std::int64_t*>(&ballot), sizeof ballot / sizeof(std::int64_t)};
}

bool is_second_hand(const TaskError& error) {
  try {
    std::rethrow_exception(error.cause());
  } catch (const RemoteError&) {
    return true;
  } catch (...) {
    return false;
  }
}

/// Needs the wire's lock.
void report(Membership& member, const std::optional<TaskError>& error, bool stays_for_audit) {
  const std::lock_guard lock(member.core.submit_lock);
  const Planner& planner = *member.planner;
  const auto hash = static_cast<std::int64_t>(planner.hash());
  const auto steps = static_cast<std::int64_t>(planner.steps());
  const auto reads = static_cast<std::int64_t>(planner.audit ? planner.audit->weighed() : 0);
  const std::int64_t precedence = planner.ranks - planner.rank;
  member.ballot = {hash,
                   ~hash,
                   steps,
                   ~steps,
                   member.channel.is_broken(),
                   std::exchange(member.channel.has_missed_a_value, false),
                   !error                   ? 0
                   : is_second_hand(*error) ? precedence
                                            : precedence + planner.ranks,
                   !planner.audit || !stays_for_audit,
                   reads,
                   ~reads};
  member.channel.maximise(fields_of(member.ballot));
  if (planner.audit && stays_for_audit) member.round = Membership::Round::ballot;
}

/// Whether the ranks are through with the ballot, and with the audit after it. Needs the wire's
/// lock.
bool has_counted(Membership& member) {
  using enum Membership::Round;
  if (member.channel.is_maximising()) return false;
  if (member.round == none) return true;
  const std::lock_guard lock(member.core.submit_lock);
  Audit& own = *member.planner->audit;
  if (std::exchange(member.round, none) == ballot && member.ballot.skips_audit == 0)
    if (const auto table = own.table_for(member.ballot); !table.empty()) {
      member.channel.maximise(table);
      member.round = audit;
      return false;
    }
  own.conclude(member.ballot);
  return true;
}

std::string describe_disagreement(const Membership& member) {
  const Ballot& ballot = member.ballot;
  const Audit* const audit = member.planner->audit.get();
  if (audit != nullptr && !audit->first_difference().empty())
    return std::string(Channel::disagreement) + "; " + audit->first_difference();
  const std::string counts =
      ballot.steps == ~ballot.inverse_steps
          ? "each rank has made " + std::to_string(ballot.steps) + " calls on distributed data"
          : "the ranks have made from " + std::to_string(~ballot.inverse_steps) + " to " +
                std::to_string(ballot.steps) + " calls on distributed data, and rank " +
                std::to_string(member.wire->rank) + " has made " +
                std::to_string(member.planner->steps());
  return std::string(Channel::disagreement) + " (" + counts + ")" +
         (audit == nullptr && ballot.hash != ~ballot.inverse_hash
              ? "; PLAIT_CHECK=1 finds the first call that differs"
              : "");
}

}  // namespace

std::optional<TaskError> Cluster::finish_tasks(std::span<Membership* const> members, Wait kind) {
  const auto for_planners = [&](auto visit) {
    Batch batch(core_);
    for (Membership* const member : members) visit(*member->planner, batch);
  };
  for_planners([&](Planner& planner, Batch& batch) {
    planner.begin_wait(batch, static_cast<std::uint64_t>(kind));
    if (planner.audit)
      planner.audit->note_wait(kind == Wait::leave  ? "ends"
                               : kind == Wait::wait ? "calls wait()"
                                                    : "calls drain()");
  });
  std::optional<TaskError> error;
  try {
    core_.waits.all(kind != Wait::drain,
                    kind == Wait::leave ? Failures::Report::news : Failures::Report::all);
  } catch (const TaskError& failure) {
    error = failure;
  } catch (...) {
    for_planners([](Planner& planner, Batch& /*batch*/) { planner.end_wait(true); });
    throw;
  }
  for_planners([](Planner& planner, Batch& /*batch*/) { planner.seal(); });
  return error;
}

/// Collective: the text of the failure that the ballot points to.
std::string Cluster::describe_failure(Membership& member, const std::optional<TaskError>& own) {
  const int ranks = member.wire->size;
  const int origin = ranks - 1 - static_cast<int>((member.ballot.failure - 1) % ranks);
  std::vector<std::int64_t> words(longest_text / sizeof(std::int64_t) + 1, INT64_MIN);
  if (origin == member.wire->rank) {
    std::fill(words.begin(), words.end(), 0);
    std::memcpy(words.data(), own->what(), std::min(std::strlen(own->what()), longest_text));
  }
  courier_.maximise(member.channel, words);
  return "on rank " + std::to_string(origin) + ": " + reinterpret_cast<const char*>(words.data());
}

void Cluster::wait(std::span<Membership* const> members, Wait kind) {
  const std::optional<TaskError> error = finish_tasks(members, kind);
  courier_.run(
      [&] {
        for (Membership* const member : members)
          if (!member->has_disagreed) report(*member, error, true);
      },
      [&] {
        bool all = true;
        for (Membership* const member : members) all = has_counted(*member) && all;
        // Unless the program may call MPI beside Plait, Plait has to be done with it.
        return all && (is_concurrent_ || !courier_.is_expecting());
      });

  const Membership* disagreed = nullptr;
  std::string failure;
  for (Membership* const member : members) {
    const Ballot& ballot = member->ballot;
    {
      const std::lock_guard wire(Wire::lock);
      const std::lock_guard submitting(core_.submit_lock);
      member->planner->end_wait(kind == Wait::drain && ballot.missed_a_value == 0 &&
                                ballot.failure == 0);
      ++member->channel.waits;
      member->has_disagreed = !ballot.agrees();
      if (member->has_disagreed) member->channel.break_off(false);
    }
    if (member->has_disagreed)
      disagreed = member;
    else if (ballot.failure != 0)
      failure = describe_failure(*member, error);
  }

  if (disagreed != nullptr) throw Error(describe_disagreement(*disagreed));
  if (error && (failure.empty() || !is_second_hand(*error))) throw TaskError(*error);
  if (!failure.empty()) throw TaskError(failure, std::make_exception_ptr(RemoteError(failure)));
}

void Cluster::wait(bool give_back) {
  core_.waits.require_outside_task(give_back ? "wait()" : "drain()");
  std::unique_lock lock(mutex_);
  std::vector<Membership*> in_step;
  {
    const std::lock_guard submitting(core_.submit_lock);
    for (const auto& member : members_)
      if (member->is_open && member->planner->steps() != 0) in_step.push_back(member.get());
  }
  if (in_step.empty() && is_concurrent_) {
    lock.unlock();
    return core_.waits.all(give_back);
  }
  wait(in_step, give_back ? Wait::wait : Wait::drain);
}

void Cluster::wait(Membership& membership) {
  core_.waits.require_outside_task("wait()");
  const std::lock_guard lock(mutex_);
  wait(std::array{&membership}, Wait::wait);
}

void Cluster::start_leaving(std::span<Membership* const> members, bool stays_for_audit) {
  const std::optional<TaskError> error = finish_tasks(members, Wait::leave);
  // A disagreement has been thrown already, or is reported once the ballot is in.
  const auto explains = [&](const Membership* member) {
    const std::lock_guard lock(Wire::lock);
    return member->has_disagreed || (member->channel.is_broken() && is_second_hand(*error));
  };
  if (error && std::none_of(members.begin(), members.end(), explains))
    std::fprintf(stderr, "plait: a rank ended with an error that no wait() saw: %s\n",
                 error->what());
  {
    Batch batch(core_);
    for (Membership* const member : members) {
      member->is_open = false;
      member->planner->dissolve_all(batch);
      planners_[member->planner->code_for(0) >> rank_bits] = nullptr;
    }
  }
  std::vector<Membership*> staying(members.begin(), members.end());
  const auto close_finished = [&] {
    std::erase_if(staying, [](Membership* member) {
      if (member->round != Membership::Round::none && !has_counted(*member)) return false;
      member->channel.close();
      return true;
    });
    return staying.empty();
  };
  courier_.run(
      [&] {
        for (Membership* const member : members)
          if (!member->has_disagreed) report(*member, std::nullopt, stays_for_audit);
        close_finished();
      },
      close_finished);
}

void Cluster::finish_leaving(bool waits) {
  const auto is_gone = [](const auto& member) { return member->channel.is_closed(); };
  Members gone;
  const auto collect = [&] {
    std::copy_if(members_.begin(), members_.end(), std::back_inserter(gone), is_gone);
    std::erase_if(members_, is_gone);
    return !waits || std::all_of(members_.begin(), members_.end(),
                                 [](const auto& member) { return member->is_open.load(); });
  };
  courier_.run([] {}, collect);
  for (const auto& member : gone) {
    courier_.remove(member->channel);
    if (!member->has_disagreed && !member->ballot.agrees())
      std::fprintf(stderr, "plait: %s\n", describe_disagreement(*member).c_str());
  }
}

void Cluster::report_if_unshared(const Membership& world) const {
  const std::lock_guard lock(core_.submit_lock);
  if (core_.checker && rank_ == 0 && world.wire->size > 1 && core_.submissions != 0 &&
      !has_shared_work_)
    std::fprintf(stderr,
                 "plait: PLAIT_CHECK: no task used data with an owner, so each of the %d ranks ran "
                 "every task on its own data. distribute() or own() shares the work out\n",
                 world.wire->size);
}

void Cluster::leave(Membership& membership) noexcept {
  if (core_.is_stranded()) return;
  const std::lock_guard lock(mutex_);
  if (!membership.is_open) return;
  start_leaving(std::array{&membership}, false);
  finish_leaving(!is_concurrent_);
}

void Cluster::leave_all() noexcept {
  if (core_.is_stranded()) return;
  const std::lock_guard lock(mutex_);
  if (members_.empty()) return;
  core_.waits.release_all();
  std::vector<Membership*> open;
  for (const auto& member : members_)
    if (member->is_open) open.push_back(member.get());
  start_leaving(open, true);
  report_if_unshared(*members_.front());
  finish_leaving(true);
  courier_.stop();
}

}  // namespace plait::detail
