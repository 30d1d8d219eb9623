#include <errno.h>

#include "ranks.h"

/* The rank on which the only task since the last call has run. */
static int last_executor(void) {
  CHECK_OK(starpu_mpi_wait_for_all(WORLD));
  int sums[] = {runs, runs * rank};
  runs = 0;
  MPI_Allreduce(MPI_IN_PLACE, sums, 2, MPI_INT, MPI_SUM, WORLD);
  CHECK_EQ(sums[0], 1);
  return sums[1];
}

static void insert_sum(starpu_data_handle_t sum, starpu_data_handle_t term) {
  CHECK_OK(starpu_mpi_task_insert(WORLD, &add, STARPU_RW, sum, STARPU_R, term, 0));
}

ON_RANKS(Tasks, RunOnTheOwnerOfWhatTheyWriteUnlessARankIsNamed) {
  starpu_data_handle_t sum = owned(1, 1), term = owned(10, 2);
  insert_sum(sum, term);
  CHECK_EQ(last_executor(), 1);
  CHECK_OK(starpu_mpi_task_insert(WORLD, &add, STARPU_RW, sum, STARPU_R, term,
                                  STARPU_EXECUTE_ON_NODE, 0, 0));
  CHECK_EQ(last_executor(), 0);
  CHECK_OK(starpu_mpi_insert_task(WORLD, &add, STARPU_RW | STARPU_SSEND, sum, STARPU_R, term,
                                  STARPU_EXECUTE_ON_DATA, term, 0));
  CHECK_EQ(last_executor(), 2);
  check_on_owner(sum, 31);
}

static int pick_last(int me, int count, struct starpu_data_descr* accesses, int access_count) {
  CHECK(me == rank && access_count == 2 && accesses[1].mode == STARPU_RW);
  return count - 1;
}

ON_RANKS(Policies, PickTheRankOfATaskThatWritesDataOfSeveral) {
  starpu_data_handle_t a = owned(1, 1), b = owned(10, 0), c = owned(100, 1);
  CHECK_OK(starpu_mpi_task_insert(WORLD, &add, STARPU_RW, a, STARPU_RW, b, 0));
  CHECK_EQ(last_executor(), 0);
  CHECK_OK(starpu_mpi_task_insert(WORLD, &add, STARPU_RW, a, STARPU_RW, b, STARPU_R, c, 0));
  CHECK_EQ(last_executor(), 1);
  const int policy = starpu_mpi_node_selection_register_policy(pick_last);
  CHECK_OK(starpu_mpi_task_insert(WORLD, &add, STARPU_RW, a, STARPU_RW, b,
                                  STARPU_NODE_SELECTION_POLICY, policy, 0));
  CHECK_EQ(last_executor(), ranks - 1);
  CHECK_OK(starpu_mpi_node_selection_set_current_policy(policy));
  CHECK_EQ(starpu_mpi_node_selection_get_current_policy(), policy);
  CHECK_OK(starpu_mpi_task_insert(WORLD, &add, STARPU_RW, a, STARPU_RW, b, 0));
  CHECK_EQ(last_executor(), ranks - 1);
  CHECK_OK(starpu_mpi_node_selection_set_current_policy(STARPU_MPI_NODE_SELECTION_MOST_R_DATA));
  CHECK_OK(starpu_mpi_node_selection_unregister_policy(policy));
  check_on_owner(a, 141);
}

ON_RANKS(Tasks, NeedNoHandlesOnRanksThatTheyDoNotInvolve) {
  starpu_data_handle_t sum = owned(1, 0), term = owned(10, 1);
  CHECK_OK(
      starpu_mpi_task_insert(WORLD, &add, STARPU_RW, sum, STARPU_R, rank < 2 ? term : NULL, 0));
  CHECK_EQ(starpu_mpi_task_insert(WORLD, &add, STARPU_RW, rank < 2 ? sum : NULL, STARPU_R, term, 0),
           rank < 2 ? 0 : -EINVAL);
  check_on_owner(sum, 21);
}

ON_RANKS(Tasks, ThatWriteDataOfEveryRankRunOnEach) {
  starpu_data_handle_t sum = owned(rank, STARPU_MPI_PER_NODE), total = owned(100, 2);
  insert_sum(sum, owned(10, STARPU_MPI_PER_NODE));
  insert_sum(total, sum);
  CHECK_EQ(value_of(sum), rank + 10);
  check_on_owner(total, 112);
}

ON_RANKS(Tasks, CanBeBuiltAndSubmittedInSteps) {
  starpu_data_handle_t sum = owned(1, 0), term = owned(10, 1);
  struct starpu_task* const task = starpu_mpi_task_build(WORLD, &add, STARPU_RW, sum, STARPU_R,
                                                         term, STARPU_EXECUTE_ON_NODE, 2, 0);
  CHECK_EQ(task != NULL, rank == 2);
  if (task != NULL) CHECK_OK(starpu_task_submit(task));
  CHECK_OK(starpu_mpi_task_post_build(WORLD, &add, STARPU_RW, sum, STARPU_R, term,
                                      STARPU_EXECUTE_ON_NODE, 2, 0));
  check_on_owner(sum, 11);
}

ON_RANKS(Cache, KeepsACopyUntilAnInsertedTaskWritesOrItIsFlushed) {
  starpu_data_handle_t sum = owned(0, 1), term = owned(1, 0);
  insert_sum(sum, term);
  CHECK_EQ(starpu_mpi_cached_receive(term), rank == 1);
  CHECK_EQ(starpu_mpi_cached_send(term, 1), rank == 0);
  if (rank == 0) set_value(term, 10);
  insert_sum(sum, term);
  starpu_mpi_cache_flush(WORLD, term);
  insert_sum(sum, term);
  insert_sum(term, owned(90, 2));
  CHECK(!starpu_mpi_cached_receive(term) && !starpu_mpi_cached_send(term, 1));
  insert_sum(sum, term);
  if (rank == 0) set_value(term, 1000);
  starpu_mpi_cache_flush_all_data(WORLD);
  insert_sum(sum, term);
  check_on_owner(sum, 1112);
}

ON_RANKS(Cache, KeepsNothingWhileItIsOff) {
  starpu_data_handle_t sum = owned(0, 1), term = owned(1, 0);
  CHECK_OK(starpu_mpi_cache_set(0));
  CHECK(!starpu_mpi_cache_is_enabled());
  insert_sum(sum, term);
  if (rank == 0) set_value(term, 10);
  insert_sum(sum, term);
  check_on_owner(sum, 11);
}

ON_RANKS(Data, CanBeFetchedAndMigrated) {
  starpu_data_handle_t value = owned(5, 0), other = owned(7, 1);
  int calls = 0;
  starpu_mpi_get_data_on_node(WORLD, value, 1);
  starpu_mpi_get_data_on_node_detached(WORLD, value, 2, count_call, &calls);
  starpu_mpi_get_data_on_all_nodes_detached(WORLD, other);
  if (rank < 3) CHECK_EQ(value_of(value), 5);
  CHECK_EQ(value_of(other), 7);
  starpu_mpi_data_migrate(WORLD, value, 2);
  CHECK_EQ(starpu_mpi_data_get_rank(value), 2);
  insert_sum(value, other);
  CHECK_EQ(last_executor(), 2);
  CHECK_EQ(calls, rank == 2);
  check_on_owner(value, 12);
}

ON_RANKS(Collectives, ScatterAndGatherWithOneCallbackOnEachRank) {
  starpu_data_handle_t parts[7] = {NULL};
  for (int i = 0; i < 6; ++i) {
    if (rank != 1 && rank != i % 3) continue;
    parts[i] = number(rank == 1 ? i : -1);
    starpu_mpi_data_register(parts[i], i, i % 3);
  }
  int on_root = 0, elsewhere = 0;
  CHECK_OK(starpu_mpi_scatter_detached(parts, 7, 1, WORLD, count_call, &on_root, count_call,
                                       &elsewhere));
  for (int i = rank; rank < 3 && i < 6; i += 3) set_value(parts[i], 10 * value_of(parts[i]));
  CHECK_OK(
      starpu_mpi_gather_detached(parts, 7, 1, WORLD, count_call, &on_root, count_call, &elsewhere));
  CHECK_OK(starpu_mpi_wait_for_all(WORLD));
  for (int i = 0; rank == 1 && i < 6; ++i) CHECK_EQ(value_of(parts[i]), 10 * i);
  CHECK_EQ(on_root, rank == 1 ? 2 : 0);
  CHECK_EQ(elsewhere, rank == 0 || rank == 2 ? 2 : 0);
}

static void zero(void** buffers, void* argument) {
  (void)argument;
  *(long*)STARPU_VARIABLE_GET_PTR(buffers[0]) = 0;
}
static void merge(void** buffers, void* argument) {
  (void)argument;
  *(long*)STARPU_VARIABLE_GET_PTR(buffers[0]) += *(long*)STARPU_VARIABLE_GET_PTR(buffers[1]);
}
static struct starpu_codelet zeroing = {.cpu_funcs = {zero}, .nbuffers = 1, .modes = {STARPU_W}};
static struct starpu_codelet merging = {
    .cpu_funcs = {merge},
    .nbuffers = 2,
    .modes = {STARPU_RW | (ON_PLAIT ? STARPU_COMMUTE : 0), STARPU_R}};

/* Each rank adds 10 to the sum, twice. */
static void contribute(starpu_data_handle_t sum, int mode) {
  starpu_data_handle_t ten = owned(10, 0);
  starpu_data_set_reduction_methods(sum, &merging, &zeroing);
  for (int i = 0; i < 2 * ranks; ++i)
    CHECK_OK(starpu_mpi_task_insert(WORLD, &add, mode, sum, STARPU_R, ten, STARPU_EXECUTE_ON_NODE,
                                    i % ranks, 0));
}

ON_RANKS(Reductions, MergeAllContributionsWithTheOwnersValue) {
  starpu_data_handle_t sum = owned(1, 1);
  contribute(sum, STARPU_REDUX);
  starpu_mpi_redux_data(WORLD, sum);
  check_on_owner(sum, 1 + 20 * ranks);
}

#if ON_PLAIT
ON_RANKS(Reductions, GiveTheSameOverEveryTree) {
  starpu_data_handle_t sum = owned(1, 2);
  for (int arity = 0; arity <= ranks + 1; ++arity) {
    contribute(sum, arity % 2 == 0 ? STARPU_MPI_REDUX : STARPU_REDUX);
    for (int i = 0; i < ranks; ++i) CHECK(starpu_mpi_data_get_redux_map(sum)[i]);
    CHECK_OK(starpu_mpi_redux_data_prio_tree(WORLD, sum, 1, arity));
    CHECK(starpu_mpi_data_get_redux_map(sum) == NULL);
  }
  check_on_owner(sum, 1 + 20 * ranks * (ranks + 2));
}

ON_RANKS(Reductions, EndByThemselvesAndCountNoCopy) {
  starpu_data_handle_t sum = owned(1, 0), copy = owned(0, 1);
  starpu_mpi_get_data_on_all_nodes_detached(WORLD, sum);
  starpu_mpi_cache_flush(WORLD, sum);
  contribute(sum, STARPU_MPI_REDUX);
  insert_sum(copy, sum);
  check_on_owner(copy, 1 + 20 * ranks);
  contribute(sum, STARPU_REDUX);
  CHECK_OK(starpu_mpi_wait_for_all(WORLD));
  check_on_owner(sum, 1 + 40 * ranks);
}

ON_RANKS(Reductions, EndBeforeTheirValueIsMovedAndCountNoMovedValue) {
  starpu_data_handle_t sum = owned(1, 0), copy = owned(0, 2);
  const long round = 20 * ranks;
  contribute(sum, STARPU_REDUX);
  starpu_mpi_get_data_on_node(WORLD, sum, 1);
  if (rank == 1) CHECK_EQ(value_of(sum), 1 + round);
  contribute(sum, STARPU_REDUX);
  CHECK_OK(starpu_mpi_gather_detached(&sum, 1, 1, WORLD, NULL, NULL, NULL, NULL));
  if (rank == 1) CHECK_EQ(value_of(sum), 1 + 2 * round);
  contribute(sum, STARPU_REDUX);
  CHECK_OK(starpu_mpi_data_cpy(copy, sum, WORLD, 1, NULL, NULL));
  check_on_owner(copy, 1 + 3 * round);
  if (rank == 2) set_value(sum, 5);
  CHECK_OK(starpu_mpi_scatter_detached(&sum, 1, 2, WORLD, NULL, NULL, NULL, NULL));
  contribute(sum, STARPU_REDUX);
  starpu_mpi_redux_data(WORLD, sum);
  check_on_owner(sum, 5 + round);
}

/* Later accesses wait until the tag is notified. */
static void hold_up(starpu_data_handle_t handle, starpu_tag_t until) {
  struct starpu_task* const task =
      starpu_task_build(&add, STARPU_RW, handle, STARPU_TAG, until + 1, 0);
  starpu_tag_declare_deps(until + 1, 1, until);
  CHECK_OK(starpu_task_submit(task));
}

ON_RANKS(Messages, OfOneTagDoNotOvertakeThoseOfOtherHandles) {
  starpu_data_handle_t slow = owned(1, 0), quick = owned(2, 0), to = owned(0, 1);
  starpu_data_handle_t sums[] = {owned(0, 1), owned(0, 1)};
  if (rank == 0) hold_up(slow, 70);
  CHECK_OK(starpu_mpi_data_cpy(to, slow, WORLD, 1, NULL, NULL));
  CHECK_OK(starpu_mpi_data_cpy(to, quick, WORLD, 1, NULL, NULL));
  long values[] = {10, 20};
  for (int i = 0; i < 2; ++i) {
    starpu_data_handle_t passing;
    starpu_variable_data_register(&passing, STARPU_MAIN_RAM, (uintptr_t)&values[i], sizeof(long));
    starpu_mpi_data_register(passing, 8, 0);
    if (rank == 0 && i == 0) hold_up(passing, 80);
    insert_sum(sums[i], passing);
    starpu_data_unregister_submit(passing);
  }
  starpu_tag_notify_from_apps(70);
  starpu_tag_notify_from_apps(80);
  CHECK_OK(starpu_mpi_wait_for_all(WORLD));
  check_on_owner(to, 2);
  for (int i = 0; i < 2; ++i) check_on_owner(sums[i], 10 * (i + 1));
}

ON_RANKS(Data, IsCopiedBetweenOwnersPastOldCopies) {
  starpu_data_handle_t from = owned(5, 0), to = owned(1, 1), beside = owned(7, 1);
  int calls = 0;
  starpu_mpi_get_data_on_all_nodes_detached(WORLD, to);
  CHECK_OK(starpu_mpi_data_cpy(to, from, WORLD, 0, count_call, &calls));
  CHECK_EQ(calls, rank == 1);
  CHECK_OK(starpu_mpi_data_cpy_priority(beside, to, WORLD, 1, NULL, NULL, 2));
  starpu_mpi_get_data_on_all_nodes_detached(WORLD, to);
  CHECK_EQ(value_of(to), 5);
  check_on_owner(beside, 5);
}

ON_RANKS(Tasks, ThatAreMadeByHandCanExchangeTheirData) {
  starpu_data_handle_t a = owned(1, 2), b = owned(10, 1);
  struct starpu_task* const task = starpu_task_build(&add, STARPU_RW, a, STARPU_RW, b, 0);
  struct starpu_data_descr accesses[2];
  struct starpu_mpi_task_exchange_params params;
  CHECK_OK(starpu_mpi_task_exchange_data_before_execution(WORLD, task, accesses, &params));
  CHECK(params.xrank == 1 && params.do_execute == (rank == 1));
  task->destroy = params.do_execute;
  if (params.do_execute)
    CHECK_OK(starpu_task_submit(task));
  else
    starpu_task_destroy(task);
  CHECK_OK(starpu_mpi_task_exchange_data_after_execution(WORLD, accesses, 2, params));
  check_on_owner(a, 11);
}

static int hooked;
static void watch(struct starpu_task* task) {
  task->callback_func = count_call;
  task->callback_arg = &hooked;
}

ON_RANKS(Hook, SeesTheTasksOfItsRankBeforeTheyAreSubmitted) {
  starpu_data_handle_t sum = owned(0, 1), term = owned(1, 0);
  CHECK_OK(starpu_mpi_pre_submit_hook_register(watch));
  insert_sum(sum, term);
  CHECK_OK(starpu_mpi_pre_submit_hook_unregister());
  insert_sum(sum, term);
  CHECK_OK(starpu_mpi_wait_for_all(WORLD));
  CHECK_EQ(hooked, rank == 1);
}
#endif
