#include "data/node.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "data/copies.hpp"
#include "data/private_copies.hpp"
#include "data/spill.hpp"
#include "data/turns.hpp"

namespace plait::detail {
namespace {

// Whole cache lines, so that private copies never share one.
constexpr std::size_t line = 64;

std::align_val_t alignment(const ErasedLayout& layout) {
  return std::align_val_t{std::max(layout.alignment, line)};
}

void free_storage(const Node& node, void* memory) {
  if (node.spill != nullptr)
    node.spill->unmap(memory, node.bytes());
  else
    ::operator delete(memory, alignment(*node.layout));
}

}  // namespace

Node::Node(const ErasedLayout& of, const void* view) : layout(&of), size(of.bytes(view)) {
  std::memcpy(host.data(), view, of.view_bytes);
}

Node::~Node() {
  partitions.clear();
  if (spill != nullptr) spill->forget(*this);
  if (storage == nullptr) return;
  layout->destroy(storage, bytes());
  free_storage(*this, storage);
}

std::unique_ptr<Node> Node::like(const ErasedLayout& layout, const void* shape, Spill* spill) {
  auto node = std::make_unique<Node>(layout, shape);
  const std::size_t bytes = node->bytes();
  if (bytes >= Spill::least_bytes) node->spill = spill;
  const auto free = [&](void* memory) { free_storage(*node, memory); };
  std::unique_ptr<void, decltype(free)> memory(
      node->spill != nullptr ? spill->map(bytes)
                             : ::operator new((bytes + line - 1) / line * line, alignment(layout)),
      free);
  layout.construct(memory.get(), bytes);
  layout.place(shape, memory.get(), node->host.data());
  node->storage = memory.release();
  return node;
}

Node& Node::root() {
  Node* node = this;
  while (node->partition != nullptr) node = node->parent();
  return *node;
}

std::string describe(const Node& node) {
  if (!node.name.empty()) return "'" + node.name + "'";
  if (node.partition == nullptr)
    return "unnamed data of " + std::to_string(node.bytes()) + " bytes";
  return "part " + std::to_string(node.position) + " of " + describe(*node.parent());
}

}  // namespace plait::detail
