#include "snake/command/journal.hpp"

#include <cstdio>
#include <utility>

#include "common/descriptor.hpp"
#include "common/program.hpp"
#include "common/progress.hpp"
#include "snake/command/json.hpp"

namespace plait::snake {

Journal::Journal(const Plan& plan) : summaries_(!plan.uses_standard_output) {
  if (!plan.shared_json.empty()) json_.emplace(plan.shared_json);
}

void Journal::add(std::size_t index, const Report& report) {
  enter(index, {summaries_ ? summary(report) : "", "", json_ ? as_json(report) : ""});
}

void Journal::add_failure(std::size_t index, const std::string& image, const std::string& message) {
  enter(index,
        {"", printable(tool::input_name(image) + ": " + message), error_as_json(image, message)});
}

std::size_t Journal::close() {
  if (json_) json_->commit();
  return failures_;
}

void Journal::enter(std::size_t index, Entry entry) {
  const std::lock_guard lock(mutex_);
  early_.emplace(index, std::move(entry));
  while (auto due = early_.extract(printed_)) {
    ++printed_;
    print(due.mapped());
  }
}

void Journal::print(const Entry& entry) {
  if (!entry.error.empty()) {
    ++failures_;
    tool::say(entry.error);
  }
  const auto hidden = tool::Progress::hide();
  tool::print(entry.summary);
  if (!json_) return;
  json_->write(entry.json);
  std::fflush(json_->stream());  // For a reader of a pipe. `commit` reports a failure.
}

}  // namespace plait::snake
