#include "mpi/post.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include "mpi/local_task.hpp"
#include "mpi/payload.hpp"
#include "mpi/sharing.hpp"
#include "runtime/partitions.hpp"
#include "runtime/submit.hpp"

namespace plait::detail {
namespace {

Task name_for(Batch& batch, const TaskNode& task) { return {task.ref().bits(), batch.core().id}; }

void rethrow(void* cause, void* const* /*operands*/) {
  std::rethrow_exception(*static_cast<std::exception_ptr*>(cause));
}
constexpr TaskType failing_type = task_type_of<std::exception_ptr>(rethrow);
constexpr TaskType no_closure;

/// The exception being handled. A refusal starts with the task, which its failure names already.
std::exception_ptr without_subject(const std::string& task) {
  try {
    throw;
  } catch (const Error& error) {
    const std::string text = error.what();
    return text.starts_with(task + ' ')
               ? std::make_exception_ptr(Error("it" + text.substr(task.size())))
               : std::current_exception();
  } catch (...) {
    return std::current_exception();
  }
}

void release_pages(void* /*closure*/, void* const* operands) {
  static const auto page = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
  for (const Run run : runs_of(*static_cast<const Node*>(operands[0]), false)) {
    const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(run.data()) % page;
    if (run.size() >= skipped + page)
      madvise(run.data() + skipped, (run.size() - skipped) / page * page, MADV_DONTNEED);
  }
}
constexpr TaskType release_type{.run = release_pages};

/// Another rank's share of a reduction.
struct Partial {
  struct Forget {
    Failures* failures;
    void operator()(Node* node) const {
      failures->forget(*node);
      delete node;
    }
  };
  std::unique_ptr<Node, Forget> node;
  std::shared_ptr<const Reducer> reducer;
};

void merge_partial(void* partial, void* const* views) {
  static_cast<Partial*>(partial)->reducer->merge(views[0], views[1]);
}
constexpr TaskType partial_type = task_type_of<Partial>(merge_partial);

void start_reduction(void* reducer, void* const* views) {
  (*static_cast<std::shared_ptr<const Reducer>*>(reducer))->start(views[0]);
}
constexpr TaskType identity_type = task_type_of<std::shared_ptr<const Reducer>>(start_reduction);

// Keep the ids of the two kinds of message by hand apart.
constexpr std::uint64_t tagged = 0x8c2f1d6b5a97e341;
constexpr std::uint64_t untagged = 0x3b79e5c40d18a6f2;

}  // namespace

void give_identity(Batch& batch, Node& node) {
  std::shared_ptr<const Reducer> reducer = reducer_for(node);
  if (!reducer || value_of(node) != Value::none) return;
  make_usable(batch, node, Level::write);
  const Use use{&node, Mode::write};
  batch.add({.type = &identity_type, .closure = &reducer, .uses = {&use, 1}, .name = "identity"});
}

Task fail_instead(Batch& batch, std::string_view name, std::uint32_t number,
                  std::span<const Use> uses, Origin origin) {
  std::exception_ptr cause = without_subject(describe_task(name, number, origin));
  const Task failed = name_for(batch, batch.add({.type = &failing_type,
                                                 .closure = &cause,
                                                 .name = name,
                                                 .origin = origin,
                                                 .number = number}));
  for (const auto [node, mode] : uses) {
    if (!changes_value(mode)) continue;
    make_usable(batch, *node, Level::write);
    const Use use{node, mode == Mode::write ? mode : Mode::update};
    batch.add(
        {.type = &no_closure, .uses = {&use, 1}, .flags = light | internal, .after = {&failed, 1}});
  }
  return failed;
}

Post::Post(Channel& channel, int rank, int ranks)
    : channel_(channel), rank_(rank), ranks_(ranks), counts_(static_cast<std::size_t>(ranks)) {}

std::string Post::who() const {
  return number == 0 ? std::string(subject) : describe_task(subject, number);
}

std::string Post::why_stuck(const Node& node, bool receives) const {
  if (!node.layout->is_bytes)
    return who() + " needs " + describe(node) +
           " on another rank, but only trivially copyable data can travel";
  if (receives && node.registered && node.layout->read_only)
    return who() + " needs " + describe(node) + " on rank " + std::to_string(rank_) +
           ", which has registered it as const; register it on its owner only";
  return {};
}

Transfer Post::transfer(int peer, bool sends, const Label& label) {
  Counts& counts = counts_[static_cast<std::size_t>(peer)];
  const std::uint64_t sequence = label.is_counted ? ++(sends ? counts.sent : counts.received) : 0;
  return {&channel_, label.id + sequence, label.step, sequence, peer, sends};
}

Task Post::add_send(Batch& batch, Node& node, Transfer& transfer) {
  if (!node.layout->is_bytes) [[unlikely]]
    throw Error(why_stuck(node, false));
  Use use{&node, Mode::read};
  const TaskSpec spec{
      .type = &transfer_type, .closure = &transfer, .name = "send", .flags = external};
  return name_for(batch, add_local(batch, spec, {&use, 1}, [this] { return who(); }));
}

Task Post::add_receive(Batch& batch, Node& node, Transfer& transfer) {
  const Use use{&node, Mode::write};
  TaskSpec spec{.type = &transfer_type,
                .closure = &transfer,
                .uses = {&use, 1},
                .name = "receive",
                .flags = external};
  if (node.bytes() >= Sharing::least_large && transfer.step != Transfer::by_hand)
    spec.behind = {&last_release_, 1};
  if (node.layout->is_bytes && !node.layout->read_only && are_quick(spec.uses))
    return name_for(batch, batch.add_raw(spec));
  if (const std::string why = why_stuck(node, true); !why.empty()) throw Error(why);
  make_usable(batch, node, Level::write);
  const Task task = name_for(batch, batch.add(spec));
  update_quick_modes(node);
  return task;
}

void Post::send(Batch& batch, const Cargo& cargo, int to, const Label& label) {
  Transfer message = transfer(to, true, label);
  Task before = cargo.task;
  if (cargo.node != nullptr) {
    try {
      add_send(batch, *cargo.node, message);
      return;
    } catch (const Error&) {
      before = fail_instead(batch, "send", 0, {});
    }
  }
  batch.add(
      {.type = &transfer_type, .closure = &message, .flags = external, .after = {&before, 1}});
}

Task Post::receive(Batch& batch, Node* node, int from, const Label& label) {
  Transfer message = transfer(from, false, label);
  if (node != nullptr) {
    try {
      return add_receive(batch, *node, message);
    } catch (const Error&) {
      const Use use{node, Mode::write};
      fail_instead(batch, "receive", 0, {&use, 1});
    }
  }
  return name_for(batch,
                  batch.add({.type = &transfer_type, .closure = &message, .flags = external}));
}

Task Post::spread(Batch& batch, Cargo cargo, int root, const Label& label) {
  const auto ranks = static_cast<std::size_t>(ranks_);
  const auto own = static_cast<std::size_t>((rank_ - root + ranks_) % ranks_);
  const auto rank_of = [&](std::size_t member) {
    return (static_cast<int>(member) + root) % ranks_;
  };
  if (own != 0) cargo.task = receive(batch, cargo.node, rank_of(parent_in_tree(own)), label);
  for (std::size_t stride = std::bit_ceil(own + 1); own + stride < ranks; stride *= 2)
    send(batch, cargo, rank_of(own + stride), label);
  return cargo.task;
}

void Post::receive_partial(Batch& batch, Node& node, int from, const Label& label) {
  Core& core = batch.core();
  Partial partial{{Node::like(*node.layout, node.host.data()).release(), {&core.executor.failures}},
                  reducer_for(node)};
  partial.node->core = &core;
  receive(batch, partial.node.get(), from, label);
  std::array<Use, 2> uses{{{&node, Mode::reduce}, {partial.node.get(), Mode::read}}};
  TaskSpec spec{.type = &partial_type, .closure = &partial, .uses = uses, .name = "merge"};
  try {
    spec.flags = prepare_uses(batch, uses, [this] { return who(); });
  } catch (const Error&) {
    // The task is skipped then, but still has to free the partial result in its turn.
    const Task failed = fail_instead(batch, "merge", 0, {uses.data(), 1});
    spec.uses = std::span(uses).subspan(1);
    spec.after = {&failed, 1};
    batch.add(spec);
    return;
  }
  batch.add(spec);
}

Task Post::exchange(Batch& batch, Use use, int peer, std::optional<std::uint64_t> tag) {
  const bool sends = use.mode == Mode::read;
  Counts& counts = counts_[static_cast<std::size_t>(peer)];
  std::uint64_t& count = sends ? counts.sent_by_hand : counts.received_by_hand;
  Transfer message = transfer(
      peer, sends, {tag ? mix(tagged, *tag) : mix(untagged, count), Transfer::by_hand, false});
  const Task task =
      sends ? add_send(batch, *use.node, message) : add_receive(batch, *use.node, message);
  if (!tag) ++count;
  return task;
}

void Post::vacate(Batch& batch, Node& node) {
  if (node.registered || node.spill != nullptr || !node.layout->is_bytes ||
      node.bytes() < Sharing::least_large)
    return discard_value(batch, node);
  make_usable(batch, node, Level::write);
  const Use use{&node, Mode::write};
  const TaskNode& release = batch.add(
      {.type = &release_type, .uses = {&use, 1}, .flags = internal, .behind = {&last_release_, 1}});
  // It may have to wait for a scoped access, whose holder may be about to wait for a message.
  if (batch.core().executor.open_holds.load(std::memory_order_relaxed) == 0)
    last_release_ = release.ref();
  node.value = Value::none;
}

}  // namespace plait::detail
