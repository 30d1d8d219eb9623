#include "model/checks.hpp"

namespace plait::detail {

/// Of two workers, the first shares its CPU with the submitter, which never gives it back.
int sched_getcpu() { return model::thread_number() % 2; }
bool give_way() {
  static const int never = 0;
  model::await(model::locate(&never), [](model::Value) { return false; });
  return true;
}

}  // namespace plait::detail

// The code under test follows the primitives.
#include "base/cpu_count.cpp"
#include "base/signal.cpp"
#include "sched/cpu_queues.cpp"
#include "sched/crews.cpp"
#include "sched/sleep.cpp"
#include "sched/submitter_cpu.cpp"

// The model's threads stay where they are.
bool plait::detail::has_landed_badly(Worker& /*self*/, std::span<const Worker> /*workers*/) {
  return false;
}
void plait::detail::move_to_free_cpu(Worker& /*self*/, std::span<const Worker> /*workers*/) {}
bool plait::detail::sets_openmp_binding() { return false; }

namespace plait::model {
namespace {

using detail::TaskNode;
using detail::Worker;

/// The real queues and their sleeping, with the least that the executor and a submitter do.
template <unsigned Workers>
struct Team {
  using Kernel = std::function<void(Team&, Worker&, std::size_t task)>;

  void start(const Kernel& kernel) {
    for (unsigned id = 0; id < Workers; ++id) {
      workers[id].id = id;
      spawn([this, id, kernel] { work(workers[id], kernel); });
    }
  }

  void work(Worker& self, const Kernel& kernel) {
    for (;;) {
      TaskNode* task = cpu.answer_summons(self);
      if (task == nullptr) task = cpu.pop(self);
      if (task == nullptr) task = cpu.find(self);
      if (task == nullptr) return;
      if (task == &cpu.invitation) succeed();
      kernel(*this, self, static_cast<std::size_t>(task - tasks.data()));
      detail::bump(self.finished);
    }
  }

  void submit(std::size_t task) {
    submit_lock.lock();
    progress.count_submitted();
    cpu.inbox.push(&tasks.at(task));
    const bool solo = cpu.sleep.solo() != nullptr;
    submit_lock.unlock();
    if (!solo) cpu.sleep.notify_if_asked();
  }

  void wait() {
    const auto waiting = progress.wait_for_all();
    for (auto epoch = progress.signal.epoch(); !progress.all_finished();
         epoch = progress.signal.epoch())
      progress.signal.sleep(epoch);
  }

  /// As a task does that waits for another.
  void block() const {
    await(never, [](Value) { return false; });
  }

  void go_solo(Worker& self) {
    for (int samples = 0; samples < 4; ++samples) cpu.sample(self, {});
  }

  std::array<Worker, Workers> workers;
  detail::SubmitLock submit_lock;
  detail::Progress progress{workers};
  detail::CpuQueues cpu{workers, submit_lock, progress};
  std::array<TaskNode, 2> tasks;
  Location never = create(0);
};

using One = Team<1>;
using Two = Team<2>;

/// The submitter makes no further call, and a run is right once the last task has started.
template <class World, std::size_t Tasks>
void submit_and_leave(World& world, void (*first_task)(World&, Worker&)) {
  world.start([first_task](World& team, Worker& self, std::size_t task) {
    task == Tasks - 1 ? succeed() : first_task(team, self);
  });
  spawn([&world] {
    for (std::size_t task = 0; task < Tasks; ++task) world.submit(task);
  });
}

template <class World>
void two_tasks(World& world) {
  submit_and_leave<World, 2>(world, [](World&, Worker&) {});
}

void submit_and_wait(One& world) {
  world.start([](One&, Worker&, std::size_t) {});
  spawn([&world] {
    world.submit(0);
    world.wait();
    succeed();
  });
}

template <class World>
void one_task(World& world) {
  submit_and_leave<World, 1>(world, nullptr);
}

TEST(ModelOfSleep, ASubmittedTaskStarts) { EXPECT_EQ(fault_in<One>({}, one_task<One>), ""); }

TEST(ModelOfSleep, OneWorkerMissesNoTask) {
  EXPECT_EQ(fault_in<One>(within(3), two_tasks<One>), "");
}

TEST(ModelOfSleep, AWaitEnds) { EXPECT_EQ(fault_in<One>(within(3), submit_and_wait), ""); }

TEST(ModelOfSleep, NeedsItsFences) {
  EXPECT_NE(fault_in<One>({.drops_fences = true}, two_tasks<One>), "");
  EXPECT_NE(fault_in<One>({.drops_fences = true}, submit_and_wait), "");
}

TEST(ModelOfSleep, TwoWorkersMissNoTask) { EXPECT_EQ(fault_in<Two>(within(2), one_task<Two>), ""); }

TEST(ModelOfSleep, ABlockedWorkerHoldsUpNoOtherTask) {
  const auto blocking = [](Two& world) {
    submit_and_leave<Two, 2>(world, [](Two& team, Worker&) { team.block(); });
  };
  EXPECT_EQ(fault_in<Two>(within(1), blocking), "");
}

TEST(ModelOfSleep, ABlockedSoloWorkerHoldsUpNoOtherTask) {
  const auto blocking = [](Two& world) {
    submit_and_leave<Two, 2>(world, [](Two& team, Worker& self) {
      team.go_solo(self);
      team.block();
    });
  };
  EXPECT_EQ(fault_in<Two>(within(1), blocking), "");
}

TEST(ModelOfSleep, AWorkerThatHasYieldedToTheSubmitterHoldsUpNoTask) {
  const auto sharing = [](Two& world) {
    world.start([](Two&, Worker&, std::size_t) { succeed(); });
    spawn([&world] {
      world.cpu.submitter.note_waiting();
      world.submit(0);
    });
  };
  EXPECT_EQ(fault_in<Two>(within(2), sharing), "");
}

TEST(ModelOfSleep, NoTaskIsMissedWhenTheSoloEnds) {
  const auto brief = [](One& world) {
    submit_and_leave<One, 2>(world, [](One& team, Worker& self) { team.go_solo(self); });
  };
  EXPECT_EQ(fault_in<One>(within(3), brief), "");
}

TEST(ModelOfSleep, ASuccessorIsTakenFromABlockedWorker) {
  const auto spawning = [](Two& world) {
    world.start([](Two& team, Worker& self, std::size_t task) {
      if (task == 1) succeed();
      team.cpu.push(self, team.tasks[1]);
      team.cpu.sleep.notify();
      team.block();
    });
    spawn([&world] { world.submit(0); });
  };
  EXPECT_EQ(fault_in<Two>(within(1), spawning), "");
}

TEST(ModelOfSleep, AnIdleWorkerJoinsATeam) {
  const auto gathering = [](Two& world) {
    world.start([](Two& team, Worker& self, std::size_t) {
      team.cpu.gather_team(self);
      team.block();
    });
    spawn([&world] { world.submit(0); });
  };
  EXPECT_EQ(fault_in<Two>(within(1), gathering), "");
}

TEST(ModelOfSleep, ASummonedWorkerWakes) {
  const auto tied = [](Two& world) {
    world.start([](Two&, Worker&, std::size_t) { succeed(); });
    spawn([&world] { world.cpu.crews.push(world.cpu.crews.with({0}), world.tasks[0]); });
  };
  EXPECT_EQ(fault_in<Two>(within(2), tied), "");
}

TEST(ModelOfSleep, StoppingEndsEveryWorker) {
  const auto stopping = [](Two& world) {
    world.start(nullptr);
    spawn([&world] { world.cpu.sleep.stop(); });
  };
  EXPECT_EQ(fault_in<Two>(within(2), stopping), "");
}

}  // namespace
}  // namespace plait::model
