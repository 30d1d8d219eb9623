#include "data/node.hpp"

#include <algorithm>
#include <cstring>
#include <new>

#include "data/copies.hpp"
#include "data/private_copies.hpp"

namespace plait::detail {
namespace {

// Whole cache lines, so that private copies never share one.
constexpr std::size_t line = 64;

std::align_val_t alignment(const ErasedLayout& layout) {
  return std::align_val_t{std::max(layout.alignment, line)};
}

}  // namespace

Node::Node(const ErasedLayout& of, const void* view) : layout(&of) {
  std::memcpy(host.data(), view, of.view_bytes);
}

Node::~Node() {
  if (storage == nullptr) return;
  layout->destroy(storage, bytes());
  ::operator delete(storage, alignment(*layout));
}

std::unique_ptr<Node> Node::like(const ErasedLayout& layout, const void* shape) {
  auto node = std::make_unique<Node>(layout, shape);
  const std::size_t bytes = node->bytes();
  const auto free = [&](void* memory) { ::operator delete(memory, alignment(layout)); };
  std::unique_ptr<void, decltype(free)> memory(
      ::operator new((bytes + line - 1) / line * line, alignment(layout)), free);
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
  const auto& parts = node.partition->parts;
  const auto found = std::find_if(parts.begin(), parts.end(),
                                  [&](const auto& part) { return part.get() == &node; });
  return "part " + std::to_string(found - parts.begin()) + " of " + describe(*node.parent());
}

}  // namespace plait::detail
