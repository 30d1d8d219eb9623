#include "mpi/payload.hpp"

#include <cstring>
#include <mutex>
#include <string>

#include "data/runs.hpp"
#include "mpi/transfer.hpp"
#include "runtime/core.hpp"

namespace plait::detail {
namespace {

// Describing a shorter run to MPI costs more than copying it.
constexpr std::size_t shortest_run = 512;

std::size_t stream_size(const Node& node) {
  return node.layout->pack != nullptr ? node.layout->bytes(node.host.data()) : bytes_in_runs(node);
}

}  // namespace

std::size_t Codec::measure(TaskNode& task) const { return stream_size(*task.use(0).node); }

void Codec::admit(TaskNode& task, std::size_t bytes) const {
  const Node& node = *task.use(0).node;
  if (node.layout->resizes) return;
  const std::size_t room = stream_size(node);
  if (room == bytes) return;
  const std::lock_guard lock(node.core->submit_lock);
  throw Error("rank " + std::to_string(transfer_of(task).peer) + " sent " + std::to_string(bytes) +
              " bytes, but " + describe(node) + " holds " + std::to_string(room) +
              (node.layout->pack != nullptr ? ", and its unpack() takes no size" : ""));
}

std::vector<Run> Codec::runs(TaskNode& task) const {
  return runs_of(*task.use(0).node, !transfer_of(task).sends);
}

void Codec::write(TaskNode& task, std::byte* out) const {
  const Node& node = *task.use(0).node;
  if (node.layout->pack != nullptr) return node.layout->pack(node.host.data(), out);
  for_each_run(node, [&](Run run, bool /*is_pattern*/) {
    std::memcpy(out, run.data(), run.size());
    out += run.size();
  });
}

// The pattern of registered data is the program's, and may be constant.
void Codec::read(TaskNode& task, std::span<const std::byte> in) const {
  Node& node = *task.use(0).node;
  if (node.layout->unpack != nullptr)
    return node.layout->unpack(in.data(), in.size(), node.host.data());
  for_each_run(node, [&](Run run, bool is_pattern) {
    if (!is_pattern || !node.registered) std::memcpy(run.data(), in.data(), run.size());
    in = in.subspan(run.size());
  });
}

std::vector<Run> runs_of(const Node& node, bool is_receiving) {
  if (node.layout->pack != nullptr || (is_receiving && node.registered && node.layout->has_pattern))
    return {};
  std::size_t count = 0;
  for_each_run(node, [&](Run /*run*/, bool /*is_pattern*/) { ++count; });
  std::vector<Run> runs;
  if (stream_size(node) >= count * shortest_run)
    for_each_run(node, [&](Run run, bool /*is_pattern*/) { runs.push_back(run); });
  return runs;
}

}  // namespace plait::detail
