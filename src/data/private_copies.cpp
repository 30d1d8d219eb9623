#include "data/private_copies.hpp"

#include <algorithm>

#include "data/copies.hpp"

namespace plait::detail {

PrivateCopies::PrivateCopies(Node& owner, unsigned workers, std::shared_ptr<const Reducer> reducer)
    : owner_(owner), reducer_(std::move(reducer)), workers_(workers) {}

void PrivateCopies::start(Copy& copy) {
  if (!copy.node) copy.node = Node::like(*owner_.layout, owner_.host.data());
  if (reducer_) reducer_->start(copy.node->host.data());
  copy.started = true;
}

Node& PrivateCopies::for_queue(unsigned device, Queue queue) {
  const std::lock_guard lock(devices_mutex_);
  queues_.resize(std::max(queues_.size(), std::size_t{device + 1} * queue_count));
  Node& node = prepare(queues_[device * queue_count + queue]);
  if (!node.copies) {
    node.copies = std::make_unique<Copies>();
    node.copies->owner = reducer_ ? &owner_ : nullptr;
  }
  return node;
}

std::vector<Node*> PrivateCopies::of_devices() const {
  std::vector<Node*> nodes;
  for (const Copy& copy : queues_)
    if (copy.node) nodes.push_back(copy.node.get());
  return nodes;
}

void PrivateCopies::merge(bool owner_has_value) {
  // All are taken out first: if the reducer throws, none may leak into the next reduction.
  std::vector<const Node*> started;
  for (auto* copies : {&workers_, &queues_})
    for (Copy& copy : *copies)
      if (std::exchange(copy.started, false)) started.push_back(copy.node.get());

  if (!owner_has_value) reducer_->start(owner_.host.data());
  for (const Node* copy : started) reducer_->merge(owner_.host.data(), copy->host.data());
}

}  // namespace plait::detail
