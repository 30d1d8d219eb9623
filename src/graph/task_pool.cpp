#include "graph/task_pool.hpp"

#include <algorithm>

#include <plait/error.hpp>

namespace plait::detail {
namespace {

constexpr std::size_t most_chunks = (std::size_t{1} << TaskWord::index_bits) / TaskPool::chunk_size;
constexpr std::size_t usual_payload = std::size_t{16} << 10;
constexpr std::size_t largest_kept_payload = std::size_t{128} << 10;

}  // namespace

TaskPool::TaskPool() : table_(std::make_unique_for_overwrite<Chunk*[]>(most_chunks)) {}

bool TaskPool::retire(std::uint32_t chunk, std::uint32_t count) {
  Chunk* const finished = table_[chunk];
  if (finished->remaining.fetch_sub(count, std::memory_order_acq_rel) != count) return false;
  finished->next_returned = returned_.load(std::memory_order_relaxed);
  while (!returned_.compare_exchange_weak(finished->next_returned, finished,
                                          std::memory_order_release, std::memory_order_relaxed)) {
  }
  chunks_out_.fetch_sub(1);
  return true;
}

void TaskPool::reclaim() {
  if (returned_.load(std::memory_order_relaxed) == nullptr) return;
  for (Chunk* chunk = returned_.exchange(nullptr, std::memory_order_acquire); chunk != nullptr;
       chunk = chunk->next_returned) {
    // The first has been fetched ahead. After it, the latest is the likeliest to be in a cache.
    spare_.splice(std::next(spare_.begin(), spare_.empty() ? 0 : 1), live_, chunk->position);
    if (chunk->payload_size > largest_kept_payload) {
      chunk->payload.reset();
      chunk->payload_size = 0;
    }
  }
}

void TaskPool::add_chunk() {
  // Chunk 0 is never made, so that index 0 can mean no task.
  const std::size_t number = live_.size() + spare_.size() + 1;
  if (number == most_chunks) throw Error("too many tasks are unfinished: the limit is 67 million");
  Chunk& chunk = spare_.emplace_front();
  chunk.position = spare_.begin();
  for (std::uint32_t i = 0; i < chunk_size; ++i)
    chunk.tasks[i].index = static_cast<std::uint32_t>(number) * chunk_size + i;
  table_[number] = &chunk;
}

void TaskPool::open_chunk(std::size_t bytes) {
  // Whatever can throw comes first, and leaves the open chunk as it is.
  reclaim();
  if (spare_.empty()) add_chunk();
  Chunk& chunk = spare_.front();
  const std::size_t wanted =
      std::max(bytes, std::clamp(bytes * chunk_size / 2, usual_payload, largest_kept_payload));
  if (chunk.payload_size < wanted) {
    chunk.payload = std::make_unique_for_overwrite<std::byte[]>(wanted);
    chunk.payload_size = wanted;
  }

  if (!live_.empty()) {
    chunks_out_.fetch_add(1);
    retire(first_index_ / chunk_size, chunk_size - used_ + 1);
  }
  live_.splice(live_.end(), spare_, chunk.position);
  chunk.generation = ++generation_;
  chunk.remaining.store(chunk_size + 1, std::memory_order_relaxed);
  horizon_ = std::max(horizon_, {live_.front().generation, 0, Phase::pending});

  open_ = &chunk;
  first_index_ = chunk.tasks[0].index;
  used_ = 0;
  payload_ = chunk.payload.get();
  payload_end_ = payload_ + chunk.payload_size;
  // `commit` cannot look beyond this chunk, so the start of the next is fetched now.
  if (spare_.empty()) return;
  const Chunk& next = spare_.front();
  prefetch_for_write(&next.remaining);
  for (std::size_t line = 0; line <= 8; ++line) {
    prefetch_for_write(&next.tasks[line]);
    if (next.payload) prefetch_for_write(&next.payload[line * 64]);
  }
}

}  // namespace plait::detail
