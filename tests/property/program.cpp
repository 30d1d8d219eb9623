#include "property/program.hpp"

#include <algorithm>
#include <string>

#include "property/names.hpp"
#include "property/trace.hpp"
#include "support/checks.hpp"

namespace plait::test {
namespace {

void require_that(const testing::AssertionResult& result, const std::string& what) {
  require(static_cast<bool>(result), what + ": " + result.message());
}

void check_value(const Piece& piece, MatrixView<Word> actual) {
  for (std::size_t j = 0; j < actual.cols; ++j)
    require(std::equal(&actual(0, j), &actual(0, j) + actual.rows, &piece.model(0, j)),
            "a final value is wrong");
}

}  // namespace

Program::Program(Testbed& testbed, const Style& style, std::uint64_t seed)
    : testbed_(&testbed),
      style_(style),
      random_(seed),
      receipts_(testbed.shared_words(style.tasks)),
      hook_calls_(testbed.shared_words(2)),
      groups_{testbed.runtime().group(), testbed.runtime().group()},
      cancelled_(testbed.runtime().group()) {
  if (style.throwing) testbed.runtime().cancel(cancelled_);
}

void Program::run() {
  families_.resize(random_.between(1, 8));
  for (auto& family : families_) family = new_family();
  while (records_.size() < style_.tasks) step();
  wait_for_all(false);
  for (const auto& family : families_)
    if (const Piece& piece = family->pick(); family->state(piece) == State::valid && may_use(piece))
      testbed_->acquire({piece.data, Mode::read}, [&](auto view) { check_value(piece, view); });
}

std::unique_ptr<Family> Program::new_family() {
  return std::make_unique<Family>(testbed_->runtime(), random_);
}

void Program::step() {
  burst(random_.between(1, random_.one_in(2) ? 4 : style_.longest_burst));
  if (style_.looping && random_.one_in(3)) return loop();
  switch (random_.below(14)) {
    case 0:
    case 1:
      any_family().cut();
      break;
    case 2:
      any_family().drop_a_cut();
      break;
    case 3:
    case 4: {
      Family& family = any_family();
      family.invalidate([this](const Piece& piece) { return may_invalidate(piece); });
      if (style_.has_company) family.hand_back();
      read_unwritten();
      break;
    }
    case 5:
      replace_family();
      break;
    case 6:
    case 7:
      acquire();
      break;
    case 8:
    case 9:
      wait_for_one();
      break;
    case 10:
      prefetch();
      break;
    case 11:
      random_.element_of(groups_) = testbed_->runtime().group();
      break;
    default:
      wait_for_all(random_.one_in(3));
  }
}

void Program::acquire() {
  Family& family = any_family();
  const Piece& piece = family.pick();
  if (!may_use(piece)) return;
  Mode mode = random_.among({Mode::read, Mode::write, Mode::update});
  if (family.state(piece) == State::poisoned) {
    trace("acquire poisoned", piece);
    require_that(throws_task_error([&] { testbed_->values(piece.data); }),
                 "acquiring poisoned data");
    family.note(piece, Mode::read, false);
    return;
  }
  if (!family.allows(piece, mode)) mode = Mode::write;
  trace("acquire to", name_of(mode), piece);
  testbed_->acquire({piece.data, mode}, [&](MatrixView<Word> view) {
    const auto apply = [mode, constant = random_.word()](MatrixView<Word> to) {
      Word receipt = 0;
      Operation operation{.recipe = {Formula::scramble, constant, 0, {}, &receipt}};
      operation.add(to, mode);
      operation();
      return receipt;
    };
    family.note(piece, mode, true);
    const Word expected = apply(piece.model);
    // These tasks come later in the model, though the program has yet to use its access.
    try {
      burst(random_.below(8));
    } catch (...) {
      apply(view);
      throw;
    }
    const Word seen = apply(view);
    require(seen == expected, "scoped access sees a wrong value");
  });
}

void Program::prefetch() {
  const Piece& piece = any_family().pick();
  const Place place = any_place();
  if (piece.family->state(piece) != State::valid || !fits_device({{&piece, Mode::read}})) return;
  trace("prefetch", piece, "to", name_of(place));
  const Place to = place.backend != nullptr ? place : cpu;
  std::visit([&](const auto& data) { data.prefetch(to); }, piece.data);
}

void Program::read_unwritten() {
  for (const auto& family : families_) {
    const Piece& piece = family->pick();
    if (family->state(piece) != State::unwritten || !is_checked_at_once(piece)) continue;
    const Mode mode = random_.among({Mode::read, Mode::update, Mode::commute});
    trace("refuse to", name_of(mode), piece);
    require_that(throws_error([&] { testbed_->add(cpu, piece.data, 1, mode); }),
                 "reading unwritten data");
  }
}

void Program::replace_family() {
  auto& family = random_.element_of(families_);
  retire(*family);
  family = new_family();
}

void Program::retire(Family& family) {
  family.drop_all();
  family.check_buffer();
}

void Program::revisit(Family& family) {
  family.check_buffer();
  if (random_.one_in(2)) family.change_buffer();
}

void Program::wait_for_one() {
  const std::size_t index = random_.between(first_unwaited_, records_.size() - 1);
  const auto wait = [&] { testbed_->runtime().wait(records_[index].task); };
  if (records_[index].succeeds)
    wait();
  else
    require_that(throws_task_error(wait), "waiting for task " + name_of(index));
  check_receipt(index);
}

void Program::wait_for_all(bool drain_only) {
  trace(drain_only ? "drain" : "wait");
  const auto wait = [&] { drain_only ? testbed_->runtime().drain() : testbed_->runtime().wait(); };
  if (first_failure_) {
    // Each rank reports its own first failure, if it has one.
    const std::string name = style_.has_ranks ? "" : name_of(*first_failure_) + "'";
    require_that(throws_task_error(wait, {"task '" + name}), "waiting");
  } else {
    wait();
  }
  first_failure_.reset();
  for (; first_unwaited_ < records_.size(); ++first_unwaited_) check_receipt(first_unwaited_);
  require(std::ranges::equal(hook_calls_, expected_hook_calls_),
          "a hook was left out, or called at the wrong time");
  for (const auto& family : families_) {
    family->forget_poison(style_.has_ranks ? State::unspecified : State::unwritten);
    family->hand_back();
    if (!drain_only) revisit(*family);
  }
}

void Program::check_those_that_ran() const {
  for (std::size_t index = 0; index < records_.size(); ++index)
    if (receipts_[index] != 0) check_receipt(index);
}

void Program::check_receipt(std::size_t index) const {
  const Word actual = receipts_[index];
  const Word expected = records_[index].receipt;
  if (actual == expected) return;
  const char* fault = expected == 0 ? " was not skipped" : " saw a wrong input";
  require(false, "task " + name_of(index) + (actual == 0 ? " has not run" : fault));
}

}  // namespace plait::test
