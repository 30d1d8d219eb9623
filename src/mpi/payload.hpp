// A node's value as a stream of bytes: its regions one after another, or its packed form.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "data/node.hpp"
#include "graph/task_node.hpp"
#include "mpi/wire.hpp"

namespace plait::detail {

/// The node's own memory as the stream, or nothing if it is better or has to be staged.
std::vector<Run> runs_of(const Node& node, bool is_receiving);

/// How a transfer's operand travels. This one goes by its layout. The calls come under
/// `Wire::lock`, and all but `ended` may throw.
class Codec {
 public:
  /// The first call for a send. Returns the size of the stream.
  virtual std::size_t measure(TaskNode& task) const;
  /// The first call for a receive.
  virtual void admit(TaskNode& task, std::size_t bytes) const;

  /// For a large value, like `runs_of`. Without any, and for a small value, it is copied.
  virtual std::vector<Run> runs(TaskNode& task) const;
  virtual void write(TaskNode& task, std::byte* out) const;
  virtual void read(TaskNode& task, std::span<const std::byte> in) const;

  /// The last call, even for a transfer that has failed.
  virtual void ended(TaskNode& /*task*/) const {}

 protected:
  ~Codec() = default;
};

inline constexpr struct LayoutCodec final : Codec { } layout_codec; }  // namespace plait::detail
