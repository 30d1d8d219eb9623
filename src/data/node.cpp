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

// glibc's aligned allocation passes by its per-thread cache, and leaves splinters to be merged. So
// this takes a larger block, and keeps its address in front of the aligned part.
void* allocate_aligned(std::size_t bytes, std::align_val_t alignment) {
  const auto step = static_cast<std::size_t>(alignment);
  if (bytes > SIZE_MAX - step) throw std::bad_alloc();
  auto* const block = static_cast<std::byte*>(::operator new(bytes + step));
  std::byte* const aligned = block + step - (reinterpret_cast<std::uintptr_t>(block) & (step - 1));
  reinterpret_cast<void**>(aligned)[-1] = block;
  return aligned;
}

void free_aligned(void* memory) { ::operator delete(static_cast<void**>(memory)[-1]); }

void free_storage(const Node& node, void* memory) {
  if (node.spill != nullptr)
    node.spill->unmap(memory, node.bytes());
  else
    free_aligned(memory);
}

}  // namespace

void* Node::operator new(std::size_t size, std::align_val_t alignment) {
  return allocate_aligned(size, alignment);
}
void Node::operator delete(void* memory, std::align_val_t /*alignment*/) { free_aligned(memory); }

Node::Node(const ErasedLayout& of, const void* view) : layout(&of), size(of.bytes(view)) {
  std::memcpy(host.data(), view, of.view_bytes);
}

Node::~Node() {
  cuts.clear();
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
      node->spill != nullptr
          ? spill->map(bytes)
          : allocate_aligned((bytes + line - 1) / line * line, alignment(layout)),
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
