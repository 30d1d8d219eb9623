#include <starpu.h>

#include <utility>

namespace {

/// The link that points forwards past `task`, or to the head if that is null.
starpu_task*& link_after(starpu_task_list* list, starpu_task* task) {
  return task != nullptr ? task->next : list->head;
}
starpu_task*& link_before(starpu_task_list* list, starpu_task* task) {
  return task != nullptr ? task->prev : list->tail;
}

void insert_between(starpu_task_list* list, starpu_task* prev, starpu_task* task,
                    starpu_task* next) {
  task->prev = prev;
  task->next = next;
  link_after(list, prev) = link_before(list, next) = task;
}

starpu_task* take(starpu_task_list* list, starpu_task* task) {
  if (task != nullptr) starpu_task_list_erase(list, task);
  return task;
}

}  // namespace

void starpu_task_list_init(starpu_task_list* list) { *list = {}; }

void starpu_task_list_push_front(starpu_task_list* list, starpu_task* task) {
  insert_between(list, nullptr, task, list->head);
}
void starpu_task_list_push_back(starpu_task_list* list, starpu_task* task) {
  insert_between(list, list->tail, task, nullptr);
}

void starpu_task_list_erase(starpu_task_list* list, starpu_task* task) {
  link_after(list, task->prev) = task->next;
  link_before(list, task->next) = task->prev;
  task->prev = task->next = nullptr;
}

starpu_task* starpu_task_list_pop_front(starpu_task_list* list) { return take(list, list->head); }
starpu_task* starpu_task_list_pop_back(starpu_task_list* list) { return take(list, list->tail); }

void starpu_task_list_move(starpu_task_list* ldst, starpu_task_list* lsrc) {
  *ldst = std::exchange(*lsrc, {});
}

int starpu_task_list_empty(const starpu_task_list* list) { return list->head == nullptr ? 1 : 0; }

int starpu_task_list_ismember(const starpu_task_list* list, const starpu_task* look) {
  const starpu_task* task = list->head;
  while (task != nullptr && task != look) task = task->next;
  return task != nullptr ? 1 : 0;
}

starpu_task* starpu_task_list_front(const starpu_task_list* list) { return list->head; }
starpu_task* starpu_task_list_back(const starpu_task_list* list) { return list->tail; }
starpu_task* starpu_task_list_begin(const starpu_task_list* list) { return list->head; }
starpu_task* starpu_task_list_end(const starpu_task_list* /*list*/) { return nullptr; }
starpu_task* starpu_task_list_next(const starpu_task* task) { return task->next; }
