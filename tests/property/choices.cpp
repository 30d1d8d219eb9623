// Making up tasks that are legal, and deciding their fate.

#include <algorithm>

#include "property/program.hpp"

namespace plait::test {
namespace {

constexpr std::initializer_list<Mode> all_modes = {Mode::read,    Mode::write,  Mode::update,
                                                   Mode::commute, Mode::reduce, Mode::scratch};

bool reads(Mode mode) {
  return mode == Mode::read || mode == Mode::update || mode == Mode::commute;
}

}  // namespace

Program::Mood Program::choose_mood(std::size_t count) {
  return {.most_operands = random_.among<std::size_t>({1, 2, 3, max_operands}),
          .favourite_mode = random_.among(all_modes),
          .on_devices = !random_.one_in(count > 500 ? 2 : 5),
          .near_empty = count > 500 || random_.one_in(2),
          .has_extras = random_.one_in(2),
          .usual_place = any_place()};
}

const Piece& Program::choose_piece(const Mood& mood) {
  Family& family = any_family();
  // The usual cut can be out of the family's focus, so the search has an end.
  for (int tries = 100;; --tries) {
    const Piece& piece = family.pick();
    if (mood.usual_cuts == nullptr || tries == 0 ||
        mood.usual_cuts->try_emplace(&family, piece.cut).first->second == piece.cut)
      return piece;
  }
}

Program::Uses Program::choose_uses(const Mood& mood, bool has_kernel) {
  Uses uses;
  for (std::size_t tries = random_.one_in(20) ? 0 : random_.between(1, mood.most_operands);
       tries > 0; --tries) {
    const bool again = !uses.empty() && random_.one_in(6);
    const Piece& piece = again ? *random_.element_of(uses).piece : choose_piece(mood);
    const Family& family = *piece.family;
    Mode mode = random_.one_in(2) ? mood.favourite_mode : random_.among(all_modes);
    if (mode == Mode::reduce && mood.usual_cuts != nullptr) mode = Mode::read;
    if (!family.allows(piece, mode)) mode = Mode::write;
    const auto clashes = [&](const Use& other) {
      return other.piece->family == &family &&
             !family.allows_together(piece, mode, *other.piece, other.mode, style_.throwing);
    };
    if ((has_kernel || reads(mode)) && may_use(piece) && std::ranges::none_of(uses, clashes))
      uses.push_back({&piece, mode});
  }
  return uses;
}

bool Program::fits_device(const Uses& uses) const {
  constexpr std::size_t granule = 256;
  std::size_t bytes = 0;
  for (const auto [piece, mode] : uses)
    bytes += (piece->model.rows * piece->model.cols * sizeof(Word) / granule + 1) * granule;
  return style_.device_memory == 0 || bytes <= style_.device_memory;
}

Place Program::any_place() {
  const auto devices = static_cast<std::size_t>(testbed_->device_count());
  if (random_.one_in(4)) return cpu;
  if (devices == 0 || random_.one_in(3)) return {};
  return testbed_->device(static_cast<int>(random_.below(devices + 1)) - 1);
}

void Program::add_extras(Planned& planned) {
  const Uses& uses = planned.uses;
  const auto is_private = [](Use use) {
    return use.mode == Mode::reduce || use.mode == Mode::scratch;
  };
  if (uses.size() == 1 && std::holds_alternative<Matrix<Word>>(uses[0].piece->data) &&
      uses[0].mode != Mode::read && random_.one_in(2)) {
    planned.over_range = true;
    planned.job.recipe.formula = Formula::sum;
  } else if (std::ranges::none_of(uses, is_private) && random_.one_in(10)) {
    planned.on = io;
    planned.job.impls = random_.among({Impls::cpu_only, Impls::both});
  }
  if (random_.one_in(4)) planned.group = &random_.element_of(groups_);
  planned.has_hooks = random_.one_in(5);
}

Program::Planned Program::draft(const Mood& mood, std::size_t index) {
  const bool has_kernel = !random_.one_in(mood.uniform ? 64 : 16);
  Planned planned{.index = index, .uses = choose_uses(mood, has_kernel)};
  Job& job = planned.job;
  job.impls = has_kernel ? Impls::cpu_only : Impls::none;
  if (has_kernel && mood.on_devices) {
    planned.on = mood.uniform ? mood.usual_place : any_place();
    if (planned.on.backend != nullptr && !fits_device(planned.uses)) planned.on = {};
    const bool may_lack_cpu = planned.on.backend != nullptr && !mood.uniform;
    job.impls = may_lack_cpu && random_.one_in(2) ? Impls::device_only : Impls::both;
  }
  job.recipe = {.formula = Formula::scramble,
                .constant = random_.word(),
                .idle_rounds = mood.near_empty ? 0 : random_.among({0U, 0U, 1000U, 20000U})};
  if (random_.one_in(4)) planned.priority = static_cast<int>(random_.below(7)) - 3;
  if (has_kernel && mood.has_extras) add_extras(planned);
  return planned;
}

Program::Planned Program::plan(const Mood& mood) {
  Planned planned = draft(mood, records_.size());
  Job& job = planned.job;
  if (!planned.over_range) job.recipe.receipt = &receipts_[planned.index];
  planned.at = any_rank();

  const std::size_t candidates = planned.index - first_unwaited_;
  while (candidates > 0 && planned.after.size() < job.recipe.witnesses.size() &&
         random_.one_in(6)) {
    const std::size_t reach = random_.one_in(2) ? candidates : std::min<std::size_t>(candidates, 4);
    const std::size_t earlier = planned.index - 1 - random_.below(reach);
    if (!style_.has_ranks) job.recipe.witnesses.at(planned.after.size()) = &receipts_[earlier];
    planned.after.push_back(earlier);
  }

  const auto failed = [&](std::size_t index) { return !records_[index].succeeds; };
  const auto is_poisoned = [](const Use& use) {
    return reads(use.mode) && use.piece->family->state(*use.piece) == State::poisoned;
  };
  if (style_.throwing && random_.one_in(60)) planned.group = &cancelled_;
  const bool skipped = planned.group == &cancelled_ || std::ranges::any_of(planned.after, failed) ||
                       std::ranges::any_of(planned.uses, is_poisoned);
  job.throws = style_.throwing && job.impls != Impls::none && random_.one_in(24);
  planned.prologue_throws = job.throws && planned.has_hooks && random_.one_in(2);
  const auto hook_calls_before = expected_hook_calls_;
  if (job.throws && !skipped) {
    if (!first_failure_) first_failure_ = planned.index;
    if (planned.has_hooks) ++expected_hook_calls_[0];
  }
  const bool succeeds = !skipped && !job.throws;
  records_.push_back({.succeeds = succeeds});

  // Which of its neighbours a failing commuter takes along depends on the order that they get.
  for (Use& use : planned.uses)
    if (!succeeds && use.mode == Mode::commute && !is_poisoned(use)) use.mode = Mode::update;
  run_in_model(planned, succeeds);
  records_.back().hook_calls = {expected_hook_calls_[0] - hook_calls_before[0],
                                expected_hook_calls_[1] - hook_calls_before[1]};
  return planned;
}

}  // namespace plait::test
