#include <starpu.h>

#include <algorithm>
#include <cstdlib>

#include "base/memory.hpp"

namespace {

using Collection = starpu_worker_collection;
using Iterator = starpu_sched_ctx_iterator;

int add(Collection* all, int worker) {
  if (std::count(all->workerids, all->workerids + all->nworkers, worker) != 0) return -1;
  all->workerids = plait::starpu::reallocate(all->workerids, all->nworkers + 1);
  return all->workerids[all->nworkers++] = worker;
}

int take_out(Collection* all, int worker) {
  int* const end = all->workerids + all->nworkers;
  if (std::remove(all->workerids, end, worker) == end) return -1;
  --all->nworkers;
  return worker;
}

/// At the end, the iterator starts again.
unsigned has_next(Collection* all, Iterator* at) {
  if (at->cursor < static_cast<int>(all->nworkers)) return 1;
  at->cursor = 0;
  return 0;
}

void init(Collection* all) {
  all->workerids = nullptr;
  all->nworkers = 0;
}

constexpr Collection collection_of(starpu_worker_collection_type type) noexcept {
  return {.workerids = nullptr,
          .nworkers = 0,
          .type = type,
          .has_next = has_next,
          .get_next = [](Collection* all, Iterator* at) { return all->workerids[at->cursor++]; },
          .add = add,
          .remove = take_out,
          .init = init,
          .deinit = [](Collection* all) { std::free(all->workerids); },
          .init_iterator = [](Collection* /*all*/, Iterator* at) { at->cursor = 0; }};
}

}  // namespace

constinit starpu_worker_collection starpu_worker_list = collection_of(STARPU_WORKER_LIST);
constinit starpu_worker_collection starpu_worker_tree = collection_of(STARPU_WORKER_TREE);
