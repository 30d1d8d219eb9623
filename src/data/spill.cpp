#include "data/spill.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <system_error>
#include <utility>

#include <plait/error.hpp>

#include "base/file_io.hpp"
#include "data/node.hpp"
#include "trace/tracer.hpp"

namespace plait::detail {
namespace {

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }
std::size_t whole_pages(std::size_t bytes) {
  return (bytes + page_size() - 1) / page_size() * page_size();
}

[[noreturn]] void fail(const std::string& what, int error) {
  throw Error(what + ": " + std::generic_category().message(error));
}

}  // namespace

Spill::Spill(std::string directory, std::size_t limit, Tracer* tracer)
    : directory_(std::move(directory)), limit_(limit), tracer_(tracer) {
  if (directory_.empty()) throw Error("host_memory needs a spill_directory for the rest");
  file_ = open_unnamed(directory_ + "/plait-spill-");
  if (file_ < 0) fail("cannot spill to '" + directory_ + "'", errno);
}

Spill::~Spill() { close(file_); }

void* Spill::map(std::size_t bytes) {
  const std::size_t size = whole_pages(bytes);
  const std::lock_guard lock(mutex_);
  const auto hole = holes_.find(size);
  const std::size_t offset = hole == holes_.end() ? file_size_ : hole->second;
  void* memory = MAP_FAILED;
  int error = posix_fallocate(file_, static_cast<off_t>(offset), static_cast<off_t>(size));
  if (error == 0) {
    memory =
        mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, file_, static_cast<off_t>(offset));
    error = errno;
  }
  if (memory == MAP_FAILED) {
    fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
              static_cast<off_t>(size));
    fail("cannot spill " + std::to_string(bytes) + " bytes to '" + directory_ + "'", error);
  }
  if (hole == holes_.end())
    file_size_ += size;
  else
    holes_.erase(hole);
  mappings_[reinterpret_cast<std::uintptr_t>(memory)] = {offset, size};
  return memory;
}

void Spill::unmap(void* memory, std::size_t bytes) noexcept {
  const std::size_t size = whole_pages(bytes);
  const std::lock_guard lock(mutex_);
  munmap(memory, size);
  const std::size_t offset =
      mappings_.extract(reinterpret_cast<std::uintptr_t>(memory)).mapped().offset;
  fallocate(file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, static_cast<off_t>(offset),
            static_cast<off_t>(size));
  holes_.emplace(size, offset);
}

// Dropping pages of a shared mapping loses nothing, so it does no harm to include neighbours.
void Spill::let_go(const Node& node) {
  const TracedActivity traced(tracer_, Tracer::Activity::spill, node.bytes());
  node.for_each_region([&](const Region& region) {
    const auto start = reinterpret_cast<std::uintptr_t>(region.data);
    const std::uintptr_t first = start / page_size() * page_size();
    const std::uintptr_t end =
        whole_pages(start + (region.count - 1) * region.pitch + region.bytes);
    // A part of a cut that was dropped can outlast the whole's memory.
    const auto after = mappings_.upper_bound(first);
    if (after == mappings_.begin()) return;
    const auto& [base, mapping] = *std::prev(after);
    if (end > base + mapping.size) return;
    madvise(reinterpret_cast<void*>(first), end - first, MADV_DONTNEED);
    posix_fadvise(file_, static_cast<off_t>(mapping.offset + first - base),
                  static_cast<off_t>(end - first), POSIX_FADV_DONTNEED);
  });
}

void Spill::touch(const Node& node) {
  const std::lock_guard lock(mutex_);
  const auto [entry, is_new] = residents_.try_emplace(&node);
  if (!is_new) return by_age_.splice(by_age_.end(), by_age_, entry->second.position);
  entry->second = {by_age_.insert(by_age_.end(), &node), node.bytes()};
  resident_bytes_ += node.bytes();
  while (resident_bytes_ > limit_ && by_age_.front() != &node) {
    let_go(*by_age_.front());
    resident_bytes_ -= residents_.extract(by_age_.front()).mapped().bytes;
    by_age_.pop_front();
  }
}

void Spill::evict(const Node& node) {
  {
    const std::lock_guard lock(mutex_);
    if (residents_.contains(&node)) let_go(node);
  }
  forget(node);
}

void Spill::forget(const Node& node) {
  const std::lock_guard lock(mutex_);
  const auto entry = residents_.extract(&node);
  if (entry.empty()) return;
  by_age_.erase(entry.mapped().position);
  resident_bytes_ -= entry.mapped().bytes;
}

}  // namespace plait::detail
