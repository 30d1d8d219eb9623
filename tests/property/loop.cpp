// The step of a random program that records a body and launches it.
#include "property/program.hpp"
#include "property/trace.hpp"

namespace plait::test {

// The same task of two launches would race for its receipt. So it folds what it has seen into a
// variable of its own, or leaves that to show in its outputs.
Program::Planned Program::plan_recorded(const Mood& mood, std::size_t index, Families* tallies) {
  Planned planned = draft(mood, index);
  if (tallies != nullptr && planned.job.impls != Impls::none && !planned.over_range &&
      planned.uses.size() < max_operands) {
    tallies->push_back(std::make_unique<Family>(testbed_->runtime(), random_, Family::Kind::tally));
    planned.uses.push_back({&tallies->back()->whole(), Mode::update});
    if (!fits_device(planned.uses)) planned.uses.pop_back();
  }
  if (index > 0 && random_.one_in(6)) planned.after.push_back(random_.below(index));
  run_in_model(planned, true);
  return planned;
}

void Program::loop() {
  Runtime& runtime = testbed_->runtime();
  const std::size_t size = random_.between(1, random_.one_in(4) ? 4 : style_.longest_burst);
  Mood mood = choose_mood(size);
  mood.uniform = !random_.one_in(3);
  if (mood.uniform) {
    mood.has_extras = false;
    mood.on_devices = !random_.one_in(8);
  }
  std::map<const Family*, int> usual_cuts;
  if (mood.uniform && !random_.one_in(3)) mood.usual_cuts = &usual_cuts;
  const bool tallied = random_.one_in(2);

  trace("record");
  Families tallies;
  std::vector<Planned> body;
  while (body.size() < size) {
    if (random_.one_in(size / 2 + 1)) mood.usual_place = any_place();
    body.push_back(plan_recorded(mood, body.size(), tallied ? &tallies : nullptr));
  }
  {
    const Recording recording = runtime.record([&] {
      std::vector<Task> tasks;
      tasks.reserve(body.size());
      for (const Planned& planned : body)
        tasks.push_back(submit(planned, [&](std::size_t earlier) { return tasks[earlier]; }));
    });
    // Planning has run the model once.
    Task latest = runtime.launch(recording);
    for (std::size_t more = random_.below(size > 100 ? 4 : 10); more > 0; --more) {
      if (random_.one_in(2)) between_launches(latest);
      trace("launch");
      for (const Planned& planned : body) run_in_model(planned, true);
      latest = runtime.launch(recording);
    }
  }
  for (const auto& tally : tallies) {
    tally->drop_all();
    tally->check_buffer();
  }
}

// None of these makes data invalid or drops a piece, so the body stays a legal program.
void Program::between_launches(Task latest) {
  switch (random_.below(7)) {
    case 0:
      return acquire();
    case 1:
      return prefetch();
    case 2:
      return any_family().cut();
    case 3:
      return testbed_->runtime().wait(latest);
    case 4:
      return wait_for_all(random_.one_in(3));
    default:
      return burst(random_.between(1, 6));
  }
}

}  // namespace plait::test
