// Vectors of pointers in no order. Each item keeps its index in the member `place`, so that it can
// leave in constant time.
#pragma once

#include <utility>
#include <vector>

namespace plait::detail {

template <class Pointer, class Item, class Index>
Pointer& enlist(std::vector<Pointer>& list, Pointer item, Index Item::*place) {
  (*item).*place = static_cast<Index>(list.size());
  return list.emplace_back(std::move(item));
}

template <class Pointer, class Item, class Index>
bool is_listed(const std::vector<Pointer>& list, const Item& item, Index Item::*place) {
  return item.*place < list.size() && &*list[item.*place] == &item;
}

/// The last item moves to the place of this one, which must be listed.
template <class Pointer, class Item, class Index>
void unlist(std::vector<Pointer>& list, const Item& item, Index Item::*place) {
  const Index at = item.*place;
  (*list.back()).*place = at;
  std::swap(list[at], list.back());
  list.pop_back();
}

}  // namespace plait::detail
