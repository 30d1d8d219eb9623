#include "base/fingerprint.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <string_view>
#include <utility>

#include "base/mixing.hpp"
#include "base/own_memory.hpp"

namespace plait::detail {
namespace {

constexpr std::size_t most_runs_at_once = 1024;
constexpr std::size_t hashed_at_once = 64 << 10;

std::span<char> bytes_to_hash() {
  thread_local std::vector<char> buffer(hashed_at_once);
  return buffer;
}

}  // namespace

void Fingerprint::add(std::uintptr_t address, std::size_t bytes) {
  for (const std::uintptr_t end = address + bytes; address < end;) {
    const std::size_t room = hashed_at_once - in_buffer_ - in_runs_;
    const std::size_t taken = std::min<std::size_t>(end - address, room);
    runs_.push_back({reinterpret_cast<void*>(address), taken});
    address += taken;
    in_runs_ += taken;
    if (taken == room || runs_.size() == most_runs_at_once) read_runs();
    if (taken == room) hash_buffer();
  }
}

void Fingerprint::read_runs() {
  const auto to = bytes_to_hash().subspan(in_buffer_, std::exchange(in_runs_, 0));
  const auto got = read_own_memory(runs_, to);
  is_refused_ = is_refused_ || !got;
  is_whole_ = is_whole_ && got == to.size();
  std::ranges::fill(to.subspan(got.value_or(0)), 0);
  in_buffer_ += to.size();
  runs_.clear();
}

void Fingerprint::hash_buffer() {
  const std::string_view bytes(bytes_to_hash().data(), std::exchange(in_buffer_, 0));
  hash_ = stir(hash_, std::hash<std::string_view>()(bytes));
}

std::optional<std::uint64_t> Fingerprint::finish() {
  if (!runs_.empty()) read_runs();
  hash_buffer();
  return is_refused_ ? std::nullopt : std::optional(hash_);
}

}  // namespace plait::detail
