#pragma once

#include <bit>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "mpi/channel.hpp"
#include "runtime/batch.hpp"

namespace plait::detail {

/// In a binomial tree over members that count from its root: whom a member hears from.
inline std::size_t parent_in_tree(std::size_t member) { return member - std::bit_floor(member); }

/// What a message carries: the value of a node, or without one the end of a task.
struct Cargo {
  Node* node = nullptr;
  Task task = {};
};

/// What both ends of a message know of it.
struct Label {
  std::uint64_t id;
  std::uint64_t step;
  bool is_counted = true;  ///< Both ranks add it at the same point among their other messages.
};

/// Adds this rank's ends of messages to the graph. What goes wrong on this rank alone becomes a
/// failed task and not an exception, so that the ranks stay in step. Submitting side only.
class Post {
 public:
  Post(Channel& channel, int rank, int ranks);

  void send(Batch& batch, const Cargo& cargo, int to, const Label& label);
  Task receive(Batch& batch, Node* node, int from, const Label& label);

  /// From `root` to all others. Returns the cargo's task as this rank knows it.
  Task spread(Batch& batch, Cargo cargo, int root, const Label& label);

  /// Receives a partial result, and adds it to the node's reduction.
  void receive_partial(Batch& batch, Node& node, int from, const Label& label);

  /// One end of a message that the program asks for itself. This throws on misuse.
  Task exchange(Batch& batch, Use use, int peer, std::optional<std::uint64_t> tag);

  /// Discards a value, and gives back what memory it can. Later messages wait for that.
  void vacate(Batch& batch, Node& node);

  /// The task or call that the messages are for.
  std::string_view subject;
  std::uint32_t number = 0;  ///< 0 for a call.
  [[nodiscard]] std::string who() const;

 private:
  struct Counts {
    std::uint64_t sent = 0;
    std::uint64_t received = 0;
    std::uint64_t sent_by_hand = 0;
    std::uint64_t received_by_hand = 0;
  };

  Transfer transfer(int peer, bool sends, const Label& label);
  Task add_send(Batch& batch, Node& node, Transfer& transfer);
  Task add_receive(Batch& batch, Node& node, Transfer& transfer);
  [[nodiscard]] std::string why_stuck(const Node& node, bool receives) const;

  Channel& channel_;
  int rank_;
  int ranks_;
  std::vector<Counts> counts_;
  TaskRef last_release_ = no_task;
};

/// If the node has no value, adds a task that gives it the identity of its reduction.
void give_identity(Batch& batch, Node& node);

/// Adds a task that fails with the exception being handled, and poisons what the uses change.
Task fail_instead(Batch& batch, std::string_view name, std::uint32_t number,
                  std::span<const Use> uses, Origin origin = {});

}  // namespace plait::detail
